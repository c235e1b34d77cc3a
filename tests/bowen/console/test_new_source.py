"""A new JSON source, added in a browser by the manual's steps."""

import pytest
from playwright.sync_api import expect

from bowen.demo.simulators import SIMULATORS
from tests.support.browser import SCROLLS_SIDEWAYS, press
from tests.support.console import KEYS, PLAYGROUND, PROVIDERS
from tests.support.docs import yaml_blocks

pytestmark = pytest.mark.browser


def lines_under(name):
    example = next(each for each in yaml_blocks() if "add-a-source" in each.where and each.mark != "file")
    return example.lines_for(name)


def test_from_nothing_to_results_in_the_playground_with_no_restart(install, open_page):
    wiki = SIMULATORS["http"]()
    key, page = wiki.new_key(), open_page(install.serve().url)

    page.goto(f"{PROVIDERS}add/")
    page.locator("[name=kind]").select_option(label="HTTP source")
    typed = {"name": "wiki", "base_url": install.host.start(wiki), "request": lines_under("request")}
    for name, text in (typed | {"response": "results: docs\nurl: link"}).items():
        page.locator(f"[name={name}]").press_sequentially(text)
    page.locator("#try-query").press_sequentially("kiln")
    page.locator("#try-key").press_sequentially(key)
    press(page, "Try")
    expect(page.locator("#trial [role=alert]")).to_contain_text("no list at `docs`")

    page.locator("[name=response]").fill(lines_under("response"))
    page.locator("#try-query").press("Enter")
    expect(page.locator("#parsed a")).to_have_count(5)
    expect(page.locator("#raw")).to_contain_text('"docs"')
    assert page.evaluate(SCROLLS_SIDEWAYS) == [] and key not in page.content()
    assert install.sql("SELECT name FROM bowen_providers_provider WHERE kind = 'http'") == []

    press(page, "Save")
    page.wait_for_url(f"**{PROVIDERS}")
    page.goto(f"{KEYS}add/")
    page.get_by_label("Provider").select_option(label="wiki")
    page.locator("[name=keys]").press_sequentially(key)
    press(page, "Add keys")
    expect(page.locator("#bw-messages li").first).to_contain_text("Added: 1.")
    page.goto(PLAYGROUND)
    page.locator("[name=query]").press_sequentially("glaze")
    page.keyboard.press("Enter")
    expect(page.locator("#content a[href*='.example/']")).to_have_count(5)
    assert [call.query for call in wiki.calls] == ["kiln", "kiln", "glaze"]

"""The example of docs/guides/choose-providers.md, with the real scheduler."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import SCROLLS_SIDEWAYS, follow, press

pytestmark = pytest.mark.browser


def test_the_demos_questions_lead_to_a_cheaper_first_provider(install, open_page):
    server = install.serve(command="demo", scheduler=True)
    assert server.search("before").json()["attempts"][0]["provider"] == "tavily"
    page = open_page(server.url)
    follow(page, "Compare", "#nav-sidebar")
    follow(page, "Fill in the demo's questions")
    expect(page.locator("[name=questions]")).to_contain_text("lighthouse")
    press(page, "Show the cost")
    press(page, "Start")
    expect(page.locator("#order")).to_contain_text("brave → tavily → firecrawl", timeout=240_000)
    expect(page.locator("#figures tbody tr").last).to_contain_text("Clearly worse")
    page.wait_for_function("Chart.getChart(document.querySelector('canvas'))?.data.datasets[0].data.length === 3")

    press(page, "Use this order")
    expect(page.locator("#order-now")).to_contain_text("brave → tavily → firecrawl")
    follow(page, "lighthouse", "#questions")
    expect(page.locator("#side-by-side section")).to_have_count(3)
    page.set_viewport_size({"width": 390, "height": 800})
    follow(page, "Back to the report")
    expect(page.locator("#figures")).to_be_visible()
    assert page.evaluate(SCROLLS_SIDEWAYS) == []

    page.goto("/admin/compare/")
    assert page.evaluate(SCROLLS_SIDEWAYS) == []
    page.set_input_files("[name=file]", {"name": "own.csv", "mimeType": "text/csv", "buffer": b"Question\nneap tides"})
    press(page, "Show the cost")
    expect(page.locator("#preview li")).to_have_text(["neap tides"])

    page.goto("/admin/playground/")
    page.get_by_label("Query").fill("why are there two tides a day")
    press(page, "Compare providers")
    press(page, "Show the cost")
    press(page, "Start")
    expect(page.locator("#side-by-side section")).to_have_count(4, timeout=240_000)
    assert server.search("after").json()["attempts"][0]["provider"] == "brave"

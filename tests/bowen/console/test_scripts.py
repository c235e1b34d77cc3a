"""What the admin's scripts do, in one browser on one server."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import press
from tests.support.console import AUDIT, KEYS, PLAYGROUND
from tests.support.install import ADMIN_PASSWORD

pytestmark = pytest.mark.browser


def enter_repeats_the_kind_of_run(page):
    page.goto(PLAYGROUND)
    page.fill("[name=query]", "kilns")
    page.locator("summary").get_by_text("More options").click()
    page.fill("[name=read_top]", "0")  # the simulated results have no pages on this machine
    press(page, "Context")
    expect(page.locator("#asked")).to_contain_text("kilns")
    page.fill("#id_query", "glazes")
    page.keyboard.press("Enter")
    expect(page.locator("#asked")).to_contain_text("glazes")
    expect(page.locator("#prompt-text")).to_be_attached()


def next_pages_the_search_shown_and_a_new_query_starts_again(page):
    page.fill("#id_query", "tides")
    page.fill("#id_read_top", "")
    press(page, "Search")
    expect(page.locator("#results li")).to_have_count(5)
    first = page.locator("#results a").all_inner_texts()
    page.fill("#id_query", "half typed")
    press(page, "Next page")
    expect(page.locator("#asked")).to_have_text("“tides” Page 2")
    expect(page.locator("#results li")).to_have_count(5)
    assert set(first).isdisjoint(page.locator("#results a").all_inner_texts())
    page.fill("#id_query", "moons")
    page.keyboard.press("Enter")
    expect(page.locator("#asked")).to_have_text("“moons”")


def pictures_load_on_request(page):
    page.locator("summary").get_by_text("More options").click()
    page.select_option("#id_topic", "images")
    press(page, "Search")
    expect(page.locator("#results img:not([src])")).to_have_count(5)
    press(page, "Show pictures")
    page.wait_for_function("document.querySelector('#results img').naturalWidth > 0")


def search_opens_a_folded_page(page):
    press(page, "Find a page or setting")
    page.locator("#search-input-command").press_sequentially("privacy")
    expect(page.locator("#command-results .active")).to_contain_text("Audit settings")
    page.keyboard.press("Enter")
    page.wait_for_url(f"**{AUDIT}")


def an_edit_outlives_a_lost_network_and_an_ended_login(page):
    page.goto(f"{KEYS}1/change/")
    page.fill("[name=label]", "edited")
    page.context.set_offline(True)
    said = []
    page.once("dialog", lambda dialog: (said.append(dialog.message), dialog.dismiss()))
    with page.expect_event("dialog"):
        press(page, "Switch off")
    assert said[0].startswith("Bowen did not answer.")
    page.context.set_offline(False)

    page.context.clear_cookies(name="bowen_session")
    page.once("dialog", lambda dialog: (said.append(dialog.message), dialog.dismiss()))
    with page.expect_event("dialog"):
        press(page, "Save")
    assert said[1].startswith("Your login has ended")
    other = page.context.new_page()
    other.goto("/admin/")
    other.fill("[name=username]", "admin")
    other.fill("[name=password]", ADMIN_PASSWORD)
    other.click("#login-form button")
    other.wait_for_url(lambda url: "login" not in url)
    press(page, "Save")
    expect(page.locator("#result_list")).to_contain_text("edited")


def test_the_playground_the_search_for_pages_and_unsaved_edits(install, open_page):
    install.add("brave")
    page = open_page(install.serve().url)
    enter_repeats_the_kind_of_run(page)
    next_pages_the_search_shown_and_a_new_query_starts_again(page)
    pictures_load_on_request(page)
    search_opens_a_folded_page(page)
    an_edit_outlives_a_lost_network_and_an_ended_login(page)

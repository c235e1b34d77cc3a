"""The admin in Chromium, against real servers."""

import csv
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bowen.demo.simulators import SIMULATORS
from tests.support.browser import SCROLLS_SIDEWAYS, follow, press
from tests.support.console import CLIENTS, KEYS, PASSWORD, PLAYGROUND, PROVIDERS, SEARCHES, compile_translations
from tests.support.services import free_port

pytestmark = pytest.mark.browser

QUERY = '=1+1 <img src=x onerror="throw 1"> 潮汐'


def test_from_the_first_login_to_the_export_of_a_clients_search(install, open_page):
    brave = install.add("brave", keys=0)
    keys = [brave.new_key(), brave.new_key()]
    server = install.serve()
    page = open_page(server.url, permissions=["clipboard-read", "clipboard-write"])

    follow(page, "Add a key")
    page.get_by_label("Provider").select_option(label="brave")
    page.get_by_label("API keys").fill(f"{keys[0]}, {keys[1]}\n{keys[0]}\n{SIMULATORS['tavily']().new_key()}")
    press(page, "Add keys")
    expect(page.locator("#main")).to_contain_text("Added: 2. Already there: 1. Doubtful: 1.")
    assert not any(key in page.content() for key in keys)

    page.once("dialog", lambda question: question.dismiss())
    press(page, "Test")
    page.once("dialog", lambda question: question.accept())
    press(page, "Test")
    expect(page.locator("#main")).to_contain_text("The test cost one search.")
    assert len(brave.calls) == 1

    follow(page, "Playground", "#nav-sidebar")
    page.get_by_label("Query").fill(QUERY)
    page.keyboard.press("Enter")
    expect(page.locator("#results li")).to_have_count(5)
    expect(page.locator("#results")).to_contain_text("潮汐")

    follow(page, "Dashboard", "#nav-sidebar")
    follow(page, "Connect a client")
    page.fill("[name=name]", "agent")
    press(page, "Save")
    press(page, "Copy")
    token = page.evaluate("navigator.clipboard.readText()")
    assert token == page.inner_text("#token")
    headers = {"authorization": f"Bearer {token}", "x-bowen-user": "ada"}
    reply = server.http.post("/api/v1/search", json={"query": f"{QUERY} again"}, headers=headers).json()

    follow(page, "Searches", "#nav-sidebar")
    page.get_by_label("Client").fill("agent")
    press(page, "Filter")
    expect(page.locator("#searches tbody tr")).to_have_count(1)
    with page.expect_download() as download:
        press(page, "Export CSV")
    rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    assert [(row["id"], row["end_user"], row["query"]) for row in rows] == [(reply["id"], "ada", f"'{QUERY} again")]
    follow(page, "again", "#searches")
    expect(page.locator("#query")).to_have_text(f"{QUERY} again")
    expect(page.locator("#urls a")).to_have_text([result["url"] for result in reply["results"]])

    page.locator("#nav-sidebar summary").get_by_text("More").click()
    follow(page, "History", "#nav-sidebar")
    expect(page.locator("#result_list tbody tr").first).to_contain_text("Exported")
    follow(page, "Dashboard", "#nav-sidebar")
    expect(page.locator("#overall")).to_have_text(re.compile("Search is healthy|Search works"))
    # No scheduler runs here, which the dashboard reports if the test takes over a minute.
    expect(page.locator(".bw-concern").filter(has_not_text="Checks are late")).to_have_count(0)
    page.wait_for_load_state()
    drawn = "Chart.getChart(document.querySelector('canvas')).data.datasets[0].data"
    assert sum(page.evaluate(drawn)) == 1  # the key test and the playground are trials
    assert not any(secret in server.log for secret in (*keys, token, "潮汐"))


def test_what_each_role_cannot_do(install, open_page):
    install.add("tavily")
    server = install.serve()
    search = server.search("a private matter").json()["id"]
    install.python(
        "from django.contrib.auth.models import Group, User\n"
        "for group in Group.objects.all():\n"
        f"    User.objects.create_user(group.name, password={PASSWORD!r}, is_staff=True).groups.add(group)"
    )
    reading = [SEARCHES, f"{SEARCHES}{search}/change/", f"{SEARCHES}export/?format=csv"]
    changing = [PLAYGROUND, f"{KEYS}add/", f"{KEYS}1/delete/", f"{CLIENTS}add/", f"{PROVIDERS}add/"]
    for role, refused in {"viewer": reading + changing, "operator": reading, "auditor": changing}.items():
        page = open_page(server.url, role, PASSWORD)
        assert "private matter" not in page.content()
        for path in [*refused, "/admin/auth/user/"]:
            assert page.goto(path).status == 403, (role, path)
            expect(page.get_by_role("alert")).to_contain_text("Your role does not allow this.")
        page.goto(f"{KEYS}1/change/")
        expect(page.get_by_role("button", name="Save", exact=True)).to_have_count(int(role == "operator"))
        expect(page.get_by_role("button", name="Switch off")).to_have_count(int(role == "operator"))
        if role == "auditor":
            page.goto(SEARCHES)
            expect(page.locator("#searches")).to_contain_text("a private matter")


def test_every_demo_page_fits_a_phone_in_chinese_and_says_that_it_is_simulated(install, open_page):
    compile_translations()
    server = install.serve(command="demo")
    page = open_page(server.url, locale="zh-CN", color_scheme="dark", viewport={"width": 390, "height": 800})
    expect(page.locator("#overall")).to_contain_text("搜索可用")
    waiting = page.locator("#nav-sidebar-apps a").evaluate_all("links => links.map(link => link.href)")
    lists = set(waiting)
    assert len(lists) == 30
    while waiting:
        page.goto(url := waiting.pop())
        expect(page.locator(".bw-demo")).to_contain_text("模拟")
        assert page.evaluate(SCROLLS_SIDEWAYS) == [], url
        if url in lists:
            for kind in ("#content a[href$='/change/']", "a.addlink"):
                waiting += page.locator(kind).evaluate_all("links => links.slice(0, 1).map(link => link.href)")


def test_it_works_under_a_path_prefix(install, open_page):
    tavily = install.add("tavily")
    port = free_port()
    base = f"http://127.0.0.1:{port}/tools/bowen"
    install.serve("--port", str(port), BOWEN_PUBLIC_URL=base)
    page = open_page(base)
    follow(page, "API keys", "#nav-sidebar")
    press(page, "Test")
    expect(page.locator("#main")).to_contain_text("The check was free.")
    assert len(tavily.checks) == 1
    follow(page, "Clients", "#nav-sidebar")
    page.click("a.addlink")
    page.fill("[name=name]", "agent")
    press(page, "Save")
    expect(page.locator("#snippet-1")).to_contain_text(f"{base}/mcp")

"""The admin under real keystrokes, double clicks, reloads, Back and a second tab."""

import pytest
from django import forms
from django.db import models
from playwright.sync_api import expect

from balancer.models.settings import Singleton
from bowen.console.admins import history, searches
from bowen.console.admins.base import ReadOnlyAdmin
from bowen.console.display import admin_url
from bowen.console.fields import MomentField
from bowen.console.playground.form import SearchForm
from bowen.console.site import site
from tests.support.browser import SCROLLS_SIDEWAYS, press
from tests.support.console import BREAKERS, CLIENTS, HISTORY, KEYS, PLAYGROUND, PROVIDERS, SEARCHES
from tests.support.services import eventually

pytestmark = pytest.mark.browser

TYPOS = {models.IntegerField: "10k", models.FloatField: "5,50", models.DecimalField: "50-", models.DateField: "2030-3"}
BROWSER_PARSED = ", ".join(f"#content input[type={kind}]" for kind in ("number", "date", "datetime-local", "time"))


def typos_for(model):
    fields = [field for field in model._meta.fields if field.editable and not field.primary_key and not field.choices]
    return {field.name: typo for field in fields for kind, typo in TYPOS.items() if isinstance(field, kind)}


def retype(page, name, text):
    page.locator(f"[name={name}]").select_text()
    page.keyboard.type(text)


def reload(page):
    """Waits for the page first. Before that, a browser asks whether to post again, and Playwright says yes."""
    page.wait_for_load_state()
    page.reload()


def click_twice(page, name, gap):
    button = page.get_by_role("button", name=name, exact=True).first
    button.hover()
    for wait in (gap, 0):
        page.mouse.down()
        page.mouse.up()
        page.wait_for_timeout(wait)


def test_a_typo_in_any_number_or_date_of_any_form_changes_nothing(install, open_page):
    """It finds the forms and their fields by itself. A new model needs only a row, in the set-up below."""
    install.config["teams"] = {"research": {"monthly_budget": 30}}
    install.add("tavily")
    server = install.serve(BOWEN_TOKEN="bw-" + "t" * 40)
    install.python(
        "from balancer.models import App, Person; from django.contrib.auth.models import User;"
        "App.objects.create(client_id='a', name='Editor', redirect_uris=['http://127.0.0.1/']);"
        "Person.objects.create(user=User.objects.create(username='ada'))"
    )
    page, walked = open_page(server.url), set()
    for model, pages in site._registry.items():
        typos, table = typos_for(model), model._meta.db_table
        if not typos or isinstance(pages, ReadOnlyAdmin):
            continue
        page.goto(admin_url(model))
        if not issubclass(model, Singleton):
            assert install.sql(f"SELECT id FROM {table}"), f"The walk needs a row of {model.__name__}."
            page.locator("#result_list a[href$='/change/']").first.click()
        expect(page.locator("[name=opened]")).to_be_attached()
        typos = {name: typo for name, typo in typos.items() if page.locator(f"[name={name}]").count()}
        before = install.sql(f"SELECT * FROM {table}")
        assert page.locator(BROWSER_PARSED).count() == 0, model
        for name, typo in typos.items():
            retype(page, name, typo)
        if typos:
            page.keyboard.press("Enter")
        for name, typo in typos.items():
            expect(page.locator(f"[name={name}][aria-invalid=true]")).to_have_value(typo)
            walked.add(f"{model.__name__}.{name}")
        assert install.sql(f"SELECT * FROM {table}") == before, model
    assert {
        "Client.expires_at",
        "Client.max_in_flight",
        "ApiKey.monthly_limit",
        "AuditSettings.retention_days",
    } < walked
    assert {"Provider.price", "RoutingSettings.monthly_budget", "RankingSettings.timeout"} < walked
    for path in (f"{KEYS}add/", f"{CLIENTS}add/", f"{PROVIDERS}add/"):
        page.goto(path)
        assert page.locator(BROWSER_PARSED).count() == 0, path


def test_a_typo_in_the_playground_or_a_filter_is_refused(install, open_page):
    tavily = install.add("tavily")
    page = open_page(install.serve().url)
    for path, form in {
        PLAYGROUND: SearchForm,
        SEARCHES: searches.SearchFilterForm,
        HISTORY: history.HistoryFilterForm,
    }.items():
        fields = [(name, field) for name, field in form.base_fields.items() if name != "page"]  # a button sets it
        names = [
            name for name, field in fields if isinstance(field, forms.IntegerField | forms.DateField | MomentField)
        ]
        assert len(names) >= 2
        page.goto(path)
        if path == PLAYGROUND:
            retype(page, "query", "tides")
            page.get_by_text("More options").click()
        for name in names:
            retype(page, name, "1oo")
        page.keyboard.press("Enter")
        expect(page.locator("#content [aria-invalid=true]")).to_have_count(len(names))
    assert tavily.calls == []


def test_a_long_name_and_the_bar_of_actions_hide_no_control(install, open_page):
    server = install.serve()
    install.python(
        "from balancer.models import Client\n"
        "from providers.models import Provider\n"
        "Provider.objects.create(name='p' * 64, kind='brave').add_keys(['BSA' + 'k' * 28], label='l' * 100)\n"
        "for number in range(9): Client.objects.create(name='c' * 63 + str(number)).issue_token()"
    )
    page = open_page(server.url, viewport={"width": 1280, "height": 800})
    for path in (PROVIDERS, KEYS, BREAKERS, CLIENTS):
        page.goto(path)
        assert page.evaluate(SCROLLS_SIDEWAYS) == [], path
    page.locator(".action-select").first.check()
    page.mouse.wheel(0, 5000)
    bar, last = page.locator("#changelist-actions"), page.locator("#result_list tbody tr").last
    eventually(lambda: (row := last.bounding_box())["y"] + row["height"] <= bar.bounding_box()["y"])
    page.set_viewport_size({"width": 390, "height": 800})
    [(breaker,)] = install.sql("SELECT MAX(id) FROM bowen_balancer_breaker")
    for path in (CLIENTS, f"{CLIENTS}add/", f"{BREAKERS}{breaker}/change/", PLAYGROUND):
        page.goto(path)
        assert page.evaluate(SCROLLS_SIDEWAYS) == [], path


def test_edits_outlive_a_second_tab_a_button_and_an_error(install, open_page):
    server = install.serve(BOWEN_TOKEN="bw-" + "t" * 40)
    first = open_page(server.url, viewport={"width": 1280, "height": 600})
    second, url = first.context.new_page(), f"{CLIENTS}1/change/"
    first.goto(url)
    second.goto(url)
    retype(second, "monthly_budget", "$1,000")
    press(second, "Save")
    expect(second.locator("#main")).to_contain_text("changed successfully")

    retype(first, "daily_limit", "40")
    retype(first, "defaults", "{")
    press(first, "Switch off")
    expect(first.locator("#bw-summary")).to_contain_text("Switched off")
    expect(first.locator("[name=enabled]")).not_to_be_checked()
    press(first, "Save")
    expect(first.locator("[name=defaults][aria-invalid=true]")).to_be_in_viewport()
    retype(first, "defaults", "{}")
    press(first, "Save")
    expect(first.locator("#main")).to_contain_text("changed successfully")
    stored = install.sql("SELECT monthly_budget, daily_limit, enabled FROM bowen_balancer_client")
    assert stored == [(1000, 40, False)]


def test_a_double_click_a_reload_and_back_do_nothing_twice(install, open_page):
    simulators = [install.add(kind, latency=0.2) for kind in ("tavily", "brave")]
    server = install.serve()
    page = open_page(server.url)

    def shows_a_token_that_works():
        headers = {"authorization": f"Bearer {page.inner_text('#token')}"}
        reload(page)
        expect(page.locator("#bw-summary")).to_contain_text("Active")
        return server.http.get("/api/v1/providers", headers=headers).status_code == 403  # known, but no admin

    page.goto(f"{CLIENTS}add/")
    retype(page, "name", "agent")
    click_twice(page, "Save", 20)
    assert shows_a_token_that_works()
    for gap in (10, 120):
        page.goto(f"{CLIENTS}1/token/")
        page.select_option("[name=grace]", "0")
        click_twice(page, "Make the token", gap)
        assert shows_a_token_that_works()

    page.goto(PLAYGROUND)
    retype(page, "query", "tides")
    page.get_by_text("More options").click()
    retype(page, "max_results", "3")
    click_twice(page, "Search", 60)
    expect(page.locator("#results li")).to_have_count(3)
    expect(page.locator("#results")).to_be_in_viewport()
    reload(page)
    expect(page.locator("#results li")).to_have_count(3)
    page.goto(KEYS)
    page.go_back()
    expect(page.locator("#results li")).to_have_count(3)
    expect(page.locator("#id_query")).to_have_value("tides")
    assert sum(len(each.calls) for each in simulators) == 1

    page.goto(f"{KEYS}add/")
    page.get_by_label("Provider").select_option(label="brave")
    retype(page, "keys", simulators[1].new_key())
    click_twice(page, "Add keys", 20)
    expect(page.locator("#bw-messages li")).to_have_text(["Added: 1. Already there: 0. Doubtful: 0."])

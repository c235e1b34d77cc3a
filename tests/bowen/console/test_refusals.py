"""Every reason for which a search is refused is on the dashboard, with a link that leads to its fix."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from balancer.core.errors import ErrorCode
from balancer.limits.periods import day_at
from balancer.models import AuditSettings, Chain, Client, Person, PolicySettings, Team, Usage
from balancer.models.usage import MICRO
from balancer.states.callers import StoredCallers
from balancer.states.refusals import REASONS
from balancer.states.sources import StoredStates
from bowen.console.refused_calls import KINDS
from providers.models import ApiKey, Provider
from tests.support.console import CLIENTS, KEYS, PLAYGROUND, staff
from tests.support.credentials import bearer
from tests.support.policy import CARD, set_policy

# Errors that no search gets: those of the management API, of probes, of reading, and of a message that is no call.
NOT_OF_A_SEARCH = {
    *("csrf_failed", "conflict", "cannot_check", "not_ready", "nothing_read"),
    *("not_found", "method_not_allowed", "no_session", "request_timeout", "loop"),
}


async def search(world, token, **fields):
    """The error's code, or "" if the search was served."""
    reply = await world.http.post(
        "/api/v1/search", json={"query": "tides", "cache": False, **fields}, headers=bearer(token)
    )
    await world.sync()
    return reply.json().get("error", {}).get("code", "")


def lines(page, card):
    links = {item.css_first(".bw-strong").text(): item.css_first("a") for item in page.tree.css(f"{card} li")}
    return {title: link and link.attributes["href"] for title, link in links.items()}


def app():
    return Client.objects.get(name="app")


def provider():
    return Provider.objects.get(name="tavily")


def own(**fields):
    return lambda world: world.change(app(), **fields)


def of_team(**fields):
    return lambda world: world.change(app(), team=Team.objects.create(name="lab", **fields))


def of_provider(**fields):
    return lambda world: world.change(provider(), **fields)


async def limit_on_a_sibling(world):
    provider().add_keys([world.simulators["tavily"].new_key()], account="one", monthly_limit=1)
    await world.change(ApiKey.objects.earliest("pk"), account="one")


async def one_credit_left(world):
    await world.change(provider(), monthly_limit=2)
    await world.change(app(), defaults={"search_depth": "advanced"})


async def no_price(world):
    await world.add("serpapi")
    await world.change(app(), allowed_providers=["serpapi"], monthly_budget=5)


async def lists_that_share_nothing(world):
    await world.add("brave")
    await world.change(
        app(), allowed_providers=["brave"], team=Team.objects.create(name="lab", allowed_providers=["tavily"])
    )


async def recording_forbidden(world):
    world.settings.BOWEN_RECORDING = world.gateway.default_recording = "all"
    await world.change(AuditSettings.load(), privacy="none")


async def held_open(world):
    (await world.breaker("tavily")).hold_open()


# Each is a reason, what brings it about after one search, and the value that fixes it in the field that is linked to.
CASES = [
    ("daily_limit", own(daily_limit=1), "9"),
    ("daily_limit", of_team(member_daily_limit=1), "9"),
    ("monthly_limit", of_team(member_monthly_limit=1), "9"),
    ("budget", own(monthly_budget=0.01), "9"),
    ("budget", of_team(monthly_budget=0.005), "9"),
    ("budget", lambda world: world.route(monthly_budget=0.01), "9"),
    ("expired", own(expires_at=timezone.now() - timedelta(days=1)), ""),
    ("defaults", own(defaults={"mode": "free"}), "{}"),
    ("not_allowed", of_team(allowed_providers=["bing"]), "tavily"),
    ("not_allowed", lists_that_share_nothing, "tavily"),
    ("no_price", no_price, "0"),
    ("no_credit", limit_on_a_sibling, "9"),
    ("no_credit", one_credit_left, "9"),
    # For these, the link leads to a page, and the last value is a part of its address.
    ("not_loaded", own(rate_limit="fast"), "/client/"),
    ("policy", lambda world: world.change(PolicySettings.load(), blocked_domains=7), "/policysettings/"),
    ("recording", recording_forbidden, "/auditsettings/"),
    ("only_private", of_provider(private=True), KEYS),
    ("no_provider", of_provider(enabled=False), KEYS),
    ("providers_down", held_open, "/provider/"),
]


def test_every_reason_has_a_case():
    assert {reason for reason, *_ in CASES} == REASONS.keys()


def test_every_error_is_on_the_dashboard_or_is_none_of_a_search():
    assert set(ErrorCode) - KINDS.keys() == NOT_OF_A_SEARCH


@pytest.mark.processes  # for its length
@pytest.mark.parametrize(("reason", "cause", "value"), CASES, ids=[each[0] for each in CASES])
async def test_a_refused_default_search_is_shown_with_a_link_to_its_fix(world, settings, reason, cause, value):
    world.settings, simulator = settings, await world.add("tavily")
    token, operator = await world.token("app"), await staff(world, "operator")
    assert not await search(world, token)
    await cause(world)
    await world.sync()
    calls, page = len(simulator.calls), await operator.get("/admin/")
    assert (page.texts("#overall"), len(simulator.calls)) == (["Search is down"], calls)
    assert await search(world, token)

    url = page.tree.css_first("#overall + p a").attributes["href"]
    assert [link for title, link in lines(page, "#attention").items() if title.endswith(REASONS[reason][0])] == [url]
    path, _, field = url.partition("#id_")
    form = await operator.get(path)
    assert form.status == 200
    if not field:
        assert value in path
        return
    assert form.fields()[field] != [""] or reason == "no_price"
    saved = await operator.save(form, **{field: value})
    assert not saved.errors
    await world.sync()
    assert not await search(world, token)


async def test_the_pages_of_a_client_and_of_its_team_and_status_tell_the_same(world):
    await world.add("tavily")
    team = Team.objects.create(name="lab", monthly_budget=0.01)
    token, other = await world.token("app", team=team), await world.token("other")
    await search(world, token)
    await world.restart()  # so that memory knows nothing of what was spent
    viewer, refused = await staff(world, "viewer"), "Cannot search The monthly budget is spent"
    assert (await viewer.get("/admin/")).texts("#overall") == ["Some callers cannot search"]
    assert [refused in row for row in (await viewer.get(CLIENTS)).texts("#result_list tbody tr")] == [True, False]
    assert refused in (await viewer.get("/admin/bowen_balancer/team/")).text
    verdicts = [(await world.http.get("/status", headers=bearer(each))).json()["search"] for each in (token, other)]
    assert [(each["served"], each["reason"]) for each in verdicts] == [(False, "budget"), (True, None)]


async def test_a_spent_budget_stops_nothing_while_a_key_has_free_credits(world):
    await world.add("tavily", free_credits=100)
    token = await world.token("app", monthly_budget=0)
    assert not await search(world, token)
    assert (await (await staff(world)).get("/admin/")).texts("#overall") == ["Search is healthy"]


async def test_refusals_that_depend_on_the_call_are_listed_and_leave_the_headline_alone(world):
    await world.add("tavily")
    token = await world.token("app", team=Team.objects.create(name="lab", member_rate_limit="2/h"))
    await set_policy(world, personal_data="block")
    codes = [await search(world, token, **each) for each in ({}, {"query": CARD}, {"page": 0}, {}, {})]
    assert codes == ["", "policy", "invalid_request", "", "rate_limited"]
    assert [await search(world, "wrong") for _ in range(2)] == ["invalid_token"] * 2
    viewer = await staff(world, "viewer")
    page = await viewer.get("/admin/")
    assert page.texts("#overall") == ["Search is healthy"]
    assert lines(page, "#refused") == {
        "2 × invalid_token": CLIENTS,
        "1 × invalid_request": None,
        "1 × policy": "/admin/bowen_balancer/policysettings/",
        "1 × rate_limited": f"/admin/bowen_balancer/team/{app().team_id}/change/#id_member_rate_limit",
    }


async def test_a_failed_try_raises_no_alarm_and_ticks_no_step(world):
    (await world.add("tavily")).behaviour.fault = "outage"
    await world.route(retry_count=0)
    admin = await staff(world)
    await admin.post(PLAYGROUND, query="tides")
    page = await admin.get("/admin/")
    assert [row.outcome for row in world.rows()] == ["failed"]
    assert (page.texts(".bw-step-mark"), page.texts("#attention, #refused")) == (["✓", "2", "3"], [])


async def test_a_failed_seal_check_links_only_those_who_may_open_the_seals(world):
    Chain.objects.update_or_create(pk=1, defaults={"verification": {"findings": [1]}, "verified_at": timezone.now()})
    for role, link in (("operator", None), ("auditor", "/admin/bowen_balancer/seal/")):
        page = await (await staff(world, role)).get("/admin/")
        assert lines(page, "#attention") == {"The audit does not match its seals": link}


async def test_people_are_judged_by_their_own_use_with_no_query_for_each(world, settings):
    await world.add("tavily")
    settings.BOWEN_PEOPLE = True
    team, day = Team.objects.create(name="lab", member_daily_limit=5), day_at(world.now()).name
    users = User.objects.bulk_create(User(username=f"user{number}") for number in range(100))
    people = Person.objects.bulk_create(Person(user=user, team=team, issuer="sso") for user in users)
    Usage.objects.bulk_create(
        Usage(scope=f"searches:person-{each.pk}", period=day, used=at % 10 * MICRO) for at, each in enumerate(people)
    )
    callers = StoredCallers(StoredStates())
    with CaptureQueriesContext(connection) as queries:
        served, refused = callers.verdicts
    [(refusal, names)] = refused.items()
    assert (served, len(names), refusal.fix) == (50, 50, (Team, team.pk, "member_daily_limit"))
    assert len(queries) < 12

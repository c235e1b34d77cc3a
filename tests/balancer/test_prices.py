"""A budget never lets a call go to a provider whose cost it cannot count."""

import pytest

from balancer.core.errors import SearchError
from balancer.models import Client, Team
from bowen.demo.simulators.messages import json_reply
from providers.models import Provider
from tests.support.console import PROVIDERS, staff

pytestmark = pytest.mark.fake_clock

NOTE = "Not used, because a budget applies and no price is set: serpapi."


async def faults(world):
    return {each["kind"]: each["detail"] for each in (await world.http.get("/status")).json()["faults"]}


async def test_a_spent_budget_does_not_go_on_at_a_provider_with_no_price(world):
    await world.add("tavily", price=0.01)
    serpapi = await world.add("serpapi")
    await world.route(monthly_budget=0.01)
    _paid, *rest = await world.many(40)
    assert ({getattr(each, "code", None) for each in rest}, serpapi.calls) == ({"budget_exceeded"}, [])


@pytest.mark.parametrize("fields", [{}, {"mode": "merge"}, {"mode": "smart"}, {"providers": ["serpapi"]}, {"page": 2}])
async def test_it_is_passed_over_with_a_note(world, fields):
    serpapi = await world.add("serpapi")
    await world.add("tavily")
    await world.route(monthly_budget=5)
    assert (NOTE in (await world.search(**fields)).notes, serpapi.calls) == (True, [])


@pytest.mark.parametrize("field", ["monthly_budget", "member_monthly_budget"])
async def test_with_no_other_provider_the_error_asks_for_a_price(world, field):
    await world.add("serpapi")
    await world.token(team=Team.objects.create(name="lab", **{field: 5}))
    with pytest.raises(SearchError, match="serpapi. Set the provider's price"):
        await world.search(client="app")


async def test_a_client_with_no_budget_still_gets_it(world):
    await world.add("serpapi")
    await world.token("thrifty", monthly_budget=5)
    await world.token()
    assert (await world.search(client="app")).providers == ["serpapi"]


async def test_a_private_provider_needs_no_price(world):
    await world.add("http", name="wiki", private=True)
    await world.token(monthly_budget=5, private_providers=["wiki"])
    assert (await world.search(client="app", providers=["wiki"])).providers == ["wiki"]


async def test_a_provider_that_takes_no_key_needs_no_price(world):
    await world.add("searxng")
    await world.route(monthly_budget=5)
    assert (await world.search()).providers == ["searxng"]


async def test_a_price_of_zero_from_the_admin_brings_it_back(world):
    await world.add("serpapi")
    await world.route(monthly_budget=5)
    await (await staff(world)).submit(f"{PROVIDERS}{Provider.objects.get(name='serpapi').pk}/change/", price="0")
    await world.sync()
    assert (await world.search()).providers == ["serpapi"]


async def test_it_is_a_fault_for_as_long_as_a_budget_rules_it_out(world):
    await world.add("serpapi")
    row = Client.objects.create(name="app")
    await world.change(row, monthly_budget=5)
    during = await faults(world)
    await world.change(row, allowed_providers=["direct"])
    assert (during, await faults(world)) == ({"no_price": "serpapi"}, {})


async def test_the_dashboard_asks_for_its_price(world):
    await world.add("serpapi")
    await world.route(monthly_budget=5)
    assert "or 0 if it is free: serpapi" in (await (await staff(world)).get("/admin/")).text


@pytest.mark.parametrize(("price", "cost"), [(0, 0.05), (0.01, 0.05), (0.08, 0.08)])
async def test_a_gateways_price_does_not_hide_a_higher_cost_that_it_reports(world, monkeypatch, price, cost):
    gateway = await world.add("llm", price=price, options={"models": ["m"]})
    billed = {"choices": [{"message": {"content": "The moon."}}], "usage": {"cost": 0.05}}
    monkeypatch.setattr(gateway, "render", lambda *_: json_reply(billed))
    await world.route(monthly_budget=5)
    assert (await world.search(mode="answer")).cost_usd == cost

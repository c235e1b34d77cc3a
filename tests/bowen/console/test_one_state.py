"""Every page, the API, the monitor and the terminal tell the same state of a key or provider."""

import asyncio
import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from balancer.core.errors import SearchError
from balancer.limits.periods import month_at
from balancer.models import Alert, Breaker, Client, Scene, Usage
from balancer.models.usage import MICRO
from balancer.states.rules import Condition
from bowen.demo.simulators import SimulatorHost
from bowen.doctor import provider_checks
from providers.models import ApiKey, Provider
from tests.support.console import BREAKERS, CLIENTS, KEYS, PROVIDERS, SCENES, staff


async def key_off(world, simulator):
    await world.change(ApiKey.objects.get(), enabled=False)


async def provider_off(world, simulator):
    await world.change(Provider.objects.get(name="brave"), enabled=False)


async def key_held(world, simulator):
    (await world.breaker("brave", 0)).hold_open()


async def provider_held(world, simulator):
    (await world.breaker("brave")).hold_open()


async def limit_reached(world, simulator):
    await world.change(Provider.objects.get(name="brave"), monthly_limit=1)
    await world.search()


async def key_rejected(world, simulator):
    simulator.behaviour.fault = "invalid"
    await world.many(1)


async def unreadable(world, simulator):
    await world.change(Provider.objects.get(name="brave"), reset_timezone="Mars/Olympus")


async def untouched(world, simulator):
    pass


def pills(page):
    names = [text.split()[0] for text in page.texts("#result_list .field-title")]
    return dict(zip(names, page.texts("#result_list .bw-pill"), strict=True))


@pytest.fixture
async def tavily(world):
    """On loopback, since a free check makes its own connection."""
    with SimulatorHost() as host:
        simulator = await world.add("tavily")
        simulator.behaviour.credits = 900
        await world.change(Provider.objects.get(name="tavily"), base_url=host.start(simulator))
        yield simulator


def key_list():
    call_command("key", "list", stdout=(printed := io.StringIO()))
    return printed.getvalue()


@pytest.mark.parametrize(
    ("cause", "of_provider", "of_key"),
    [
        (untouched, "ok", "ok"),
        (key_off, "no_working_key", "disabled"),
        (provider_off, "disabled", "unused"),
        (key_held, "no_working_key", "held"),
        (provider_held, "held", "unused"),
        (limit_reached, "no_working_key", "at_limit"),
        (unreadable, "not_loaded", "not_loaded"),
        (key_rejected, "no_working_key", "invalid"),
    ],
)
async def test_a_state_is_told_alike_everywhere_and_searches_follow_it(world, cause, of_provider, of_key):
    await cause(world, await world.add("brave"))
    await world.sync()
    admin, provider, key = await staff(world), Condition(of_provider), Condition(of_key)
    served = not isinstance((await world.many(1))[0], SearchError)
    assert served == provider.serves == key.serves

    breakers = await admin.get(BREAKERS, provider__id__exact=ApiKey.objects.get().provider_id)
    assert breakers.texts("#result_list .bw-pill") == [provider.label, key.label]
    assert "Closed" not in breakers.texts("#result_list")[0]
    assert (await admin.get(KEYS, condition=of_key)).texts("#result_list .bw-pill") == [key.label]
    assert (await admin.get(KEYS, condition="blocked")).texts("#result_list .bw-pill") == []
    assert pills(await admin.get(PROVIDERS))["brave"] == provider.label
    assert (await admin.get("/admin/")).texts("#providers .bw-pill")[0] == provider.label

    api = {path: (await admin.http.get(f"/api/v1/{path}")).json() for path in ("providers/brave", "keys")}
    assert api["providers/brave"]["condition"]["code"] == of_provider
    assert [each["condition"]["code"] for each in api["keys"]["results"]] == [of_key]
    [live] = [each for each in (await world.http.get("/status")).json()["providers"] if each["name"] == "brave"]
    assert (live["condition"], live["usable"]) == (of_provider, served)

    assert (await asyncio.to_thread(key_list)).splitlines()[1].split()[3] == of_key
    warned = " ".join(each.text for each in (*provider_checks.providers(), *provider_checks.keys()))
    assert [each.level for each in provider_checks.default_searches()] == ["ok" if served else "FAIL"]
    assert (await world.http.get("/status")).json()["search"]["served"] == served
    for state in (provider, key):
        assert (f": {state.label.lower()}" in warned) == (not state.serves and state.tone != "off")


@pytest.mark.parametrize("cause", [key_held, provider_held, limit_reached, key_off])
async def test_a_test_spends_nothing_on_a_key_that_searches_may_not_use(world, cause):
    await cause(world, simulator := await world.add("brave"))
    await world.sync()
    before = len(simulator.calls)
    page = await (await staff(world)).post(KEYS, action="test", _selected_action=ApiKey.objects.get().pk)
    assert "Not tested." in page.texts("#bw-messages")[0]
    assert len(simulator.calls) == before


async def test_a_key_that_passes_at_bowens_own_limit_is_not_said_to_work(world, tavily):
    admin, key = await staff(world), ApiKey.objects.get()
    await world.change(key.provider, monthly_limit=1)
    Usage.objects.create(scope=key.scope, period=month_at(world.now()).name, used=MICRO, drawn=MICRO)
    [message] = (await admin.post(f"{KEYS}{key.pk}/run/test/")).texts("#bw-messages li")
    assert "no search goes to it. It has reached the monthly limit that is set on its provider: 1." in message
    assert "still not in use" in (await admin.post(f"{KEYS}{key.pk}/run/reset/")).texts("#bw-messages")[0]


@pytest.mark.parametrize("standing", ["invalid", "spent"])
async def test_a_mended_key_is_back_after_a_test_however_often_it_came_back_today(world, tavily, standing):
    admin, key = await staff(world), ApiKey.objects.get()
    for _ in range(2):
        breaker = Breaker.objects.get(key=key)
        breaker.set_cooldown(standing, "no", timezone.now() + timedelta(hours=1))
        breaker.save()
        await asyncio.sleep(0.01)
        page = await admin.post(f"{KEYS}{key.pk}/run/test/")
        assert "It works" in page.texts("#bw-messages")[0]
        assert page.texts("#result_list .bw-pill") == ["Working"]
    assert Alert.objects.filter(event=Alert.Event.KEY_BACK).count() == 2


async def test_an_engine_that_the_keyless_switch_rules_out_says_so(world, settings):
    settings.BOWEN_KEYLESS = "off"
    await world.add("duckduckgo")
    admin = await staff(world)
    assert pills(await admin.get(PROVIDERS))["duckduckgo"] == "Not in use"
    condition = (await admin.http.get("/api/v1/providers/duckduckgo")).json()["condition"]
    assert (condition["serves"], condition["reason"]) == (False, "BOWEN_KEYLESS is off.")


async def test_the_dashboard_gives_the_calendar_months_spend_against_the_budget(world):
    await world.add("tavily")
    await world.route(monthly_budget=0.08)
    Usage.objects.create(scope="dollars", period="2001-01", used=9_000_000)
    await world.many(2)
    await world.sync()
    page = await (await staff(world)).get("/admin/")
    assert "$0.016 / $0.08" in page.texts("#month")[0]
    assert page.tree.css_first("#month .bw-meter > span").attributes["style"] == "width: 20%"


async def test_stored_settings_that_cannot_work_are_flagged_with_their_pages(world):
    scene = Scene.objects.create(name="typo", providers="brvae")
    client = Client.objects.create(name="app", defaults={"max_results": -3})
    page = await (await staff(world)).get("/admin/")
    assert {link.attributes["href"] for link in page.tree.css("#attention a")} == {
        f"{SCENES}{scene.pk}/change/",
        f"{CLIENTS}{client.pk}/change/",
    }
    assert "brvae" in page.texts("#attention")[0]


@pytest.mark.parametrize(("allowed", "offered"), [([], True), (["tavily"], False)])
async def test_mode_free_is_offered_only_to_a_client_that_may_use_it(world, allowed, offered):
    await world.add("tavily")
    await world.add("duckduckgo")
    await world.token("app", monthly_budget=0, allowed_providers=allowed)
    with pytest.raises(SearchError, match="budget") as refusal:
        await world.search(client="app")
    assert ("mode free" in refusal.value.message) == offered

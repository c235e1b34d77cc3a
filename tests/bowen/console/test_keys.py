import pytest

from balancer.core.errors import SearchError
from balancer.models import Breaker, Change, Usage
from bowen.demo.simulators import SIMULATORS, SimulatorHost
from providers.models import ApiKey, Provider
from tests.support.console import HISTORY, KEYS, PROVIDERS, staff

ADD = f"{KEYS}add/"
BRAVE = [f"BSA{letter * 28}" for letter in "abc"]
TAVILY = "tvly-" + "t" * 32


async def test_pasted_keys_are_counted_as_added_doubled_and_doubtful(world):
    admin = await staff(world, "operator")
    text = f'export BRAVE_API_KEYS="{BRAVE[0]}，{BRAVE[1]}"\r\n- {BRAVE[0]} ;\u200b{BRAVE[2]}\n{TAVILY}'
    page = await admin.post(ADD, provider="brave", keys=text, label="team")
    assert "Added: 3. Already there: 1. Doubtful: 1." in page.text
    assert "tvly-tt...tttt → Tavily" in page.text
    assert [key.secret for key in Provider.objects.get(name="brave").keys.all()] == BRAVE
    assert set(Change.objects.filter(object_repr__startswith="brave").values_list("actor_email", flat=True)) == {
        "operator"
    }


async def test_a_key_under_the_wrong_provider_does_not_set_that_provider_up(world):
    page = await (await staff(world)).post(ADD, provider="brave", keys=TAVILY)
    assert "Added: 0. Already there: 0. Doubtful: 1." in page.text
    assert not Provider.objects.filter(name="brave").exists()


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"provider": "", "keys": BRAVE[0]}, "required"),
        ({"provider": "brave", "keys": f"{BRAVE[0]} 这是密钥"}, "Some of this is not a key"),
        ({"provider": "brave", "keys": BRAVE[0], "account": "x" * 65}, "at most 64"),
        ({"provider": "brave", "keys": f"# {BRAVE[0]}"}, "No key was found"),
    ],
)
async def test_a_refused_form_does_not_send_the_key_back(world, fields, complaint):
    page = await (await staff(world)).post(ADD, **fields)
    assert complaint in page.errors
    assert BRAVE[0] not in page.html
    assert not ApiKey.objects.exists()


async def test_no_page_holds_a_key_its_ciphertext_or_its_fingerprint(world):
    simulator = await world.add("brave")
    simulator.behaviour.fault, simulator.behaviour.echo_key = "invalid", True
    admin, key = await staff(world), ApiKey.objects.get()
    pages = [await admin.post(f"{KEYS}{key.pk}/run/test/")]
    paths = ("/admin/", KEYS, f"{KEYS}{key.pk}/change/", f"{KEYS}{key.pk}/delete/", PROVIDERS, HISTORY)
    pages += [await admin.get(path) for path in (*paths, "/admin/bowen_balancer/alert/")]
    assert "Received [key]" in pages[0].text
    for page in pages:
        assert page.status == 200
        assert not any(secret in page.html for secret in (key.secret, key.secret_sealed, key.fingerprint))


async def test_a_list_cannot_be_filtered_by_a_hidden_column(world):
    await world.add("tavily")
    admin = await staff(world, "viewer")
    assert (await admin.get(KEYS, fingerprint__startswith="a")).status == 400
    assert "tavily" in (await admin.get(KEYS, provider__id__exact=ApiKey.objects.get().provider_id)).text


async def test_a_key_with_a_usage_endpoint_is_tested_for_free(world):
    simulator = SIMULATORS["tavily"]()
    simulator.behaviour.credits = 900
    with SimulatorHost() as host:
        provider = Provider.objects.create(name="tavily", kind="tavily", base_url=host.start(simulator))
        key = provider.add_keys([simulator.new_key()]).added[0]
        page = await (await staff(world, "operator")).post(f"{KEYS}{key.pk}/run/test/")
    assert "It works, with 900 credits left. The check was free." in page.text
    assert (len(simulator.checks), simulator.calls, world.rows()) == (1, [], [])


async def test_a_key_with_no_free_check_costs_one_audited_search_with_that_very_key(world):
    simulator = await world.add("brave", keys=3)
    admin, key = await staff(world, "operator"), ApiKey.objects.all()[1]
    assert "no free check" in (await admin.get(f"{KEYS}{key.pk}/change/")).text
    assert "The test cost one search." in (await admin.post(f"{KEYS}{key.pk}/run/test/")).text
    await world.sync()
    [row] = world.rows()
    assert [call.key for call in simulator.calls] == [key.secret]
    assert (row.client, row.end_user, row.door, row.cost) == ("console", "operator", "key_test", 0.005)
    assert Usage.objects.get(scope=key.scope).amount == 1


async def test_a_failed_test_benches_the_key_and_a_later_one_brings_it_back(world):
    simulator = await world.add("brave")
    admin, key = await staff(world), ApiKey.objects.get()
    simulator.behaviour.fault = "invalid"
    page = await admin.post(f"{KEYS}{key.pk}/run/test/")
    assert page.texts("#result_list .bw-pill") == ["Rejected"]
    assert "It will be tried again at" in page.text
    simulator.behaviour.fault = None
    await world.sync()
    with pytest.raises(SearchError):
        await world.search()
    assert (await admin.post(f"{KEYS}{key.pk}/run/test/")).texts("#result_list .bw-pill") == ["Working"]
    await world.sync()
    assert (await world.search()).provider == "brave"


async def test_a_test_never_passes_a_keys_monthly_limit(world):
    simulator = await world.add("brave", monthly_limit=1)
    await world.search()
    page = await (await staff(world)).post(f"{KEYS}{ApiKey.objects.get().pk}/run/test/")
    assert "monthly limit" in page.texts("#bw-messages")[0]
    assert len(simulator.calls) == 1


@pytest.mark.parametrize(
    ("path", "off", "back"),
    [
        (KEYS, "disable", "enable"),
        (KEYS, "hold", "reset"),
        (PROVIDERS, "disable", "enable"),
        (PROVIDERS, "hold", "reset"),
    ],
)
async def test_each_switch_reaches_the_running_gateway(world, path, off, back):
    await world.add("tavily")
    await world.add("brave")
    admin, key = await staff(world, "operator"), ApiKey.objects.get(provider__name="tavily")
    pk = key.pk if path == KEYS else key.provider_id
    await admin.post(path, action=off, _selected_action=pk)
    await world.sync()
    assert (await world.search()).provider == "brave"
    await admin.post(f"{path}{pk}/run/{back}/")
    await world.sync()
    assert (await world.search()).provider == "tavily"


async def test_a_button_needs_a_post_and_returns_only_to_this_site(world):
    await world.add("tavily")
    admin, url = await staff(world), f"{KEYS}{ApiKey.objects.get().pk}/run/disable/"
    assert (await admin.get(url)).status == 405
    assert (await admin.http.post(url)).status_code == 403  # no CSRF token
    assert ApiKey.objects.get().enabled
    assert (await admin.post(url, next="//elsewhere.example/")).response.url == f"http://localhost{KEYS}"


async def test_an_operator_can_delete_a_key_with_its_breaker(world):
    await world.add("tavily")
    await (await staff(world, "operator")).post(f"{KEYS}{ApiKey.objects.get().pk}/delete/", post="yes")
    assert not ApiKey.objects.exists()
    assert not Breaker.objects.exclude(key=None).exists()


async def test_the_demo_takes_no_real_key(world, settings):
    settings.BOWEN_DEMO = True
    page = await (await staff(world)).post(ADD, provider="brave", keys=BRAVE[0])
    assert page.errors.startswith("The demo takes no real key.")
    assert not ApiKey.objects.exists()

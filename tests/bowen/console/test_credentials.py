"""A stored credential goes to a new host only after it is entered again, or the move is confirmed."""

import pytest

from balancer.models import AlertChannel, RankingSettings, Sink
from providers.models import ApiKey, Provider
from tests.support.console import CHANNELS, PROVIDERS, RANKING, staff
from tests.support.credentials import admin_token

OLD, NEW = "http://old.sim/path", "http://new.sim/path"


def ranker():
    row = RankingSettings.load()
    row.ranker, row.url, row.key = "remote", OLD, "ranker-secret"
    row.save()
    return row, RANKING, "url"


def provider():
    row = Provider.objects.create(name="tavily", kind="tavily", base_url=OLD)
    row.add_keys(["tvly-0123456789abcdefghij"])
    return row, f"{PROVIDERS}{row.pk}/change/", "base_url"


def sink(**secrets):
    row = Sink.objects.create(name="siem", kind="splunk_hec", url=OLD, **secrets or {"token": "hec-secret"})
    return row, f"/admin/bowen_balancer/sink/{row.pk}/change/", "url"


def sink_with_headers():
    return sink(headers={"Authorization": "Bearer secret"})


def stored(row, field):
    return getattr(type(row).objects.get(pk=row.pk), field)


each_credential = pytest.mark.parametrize("make", [ranker, provider, sink, sink_with_headers])


@each_credential
async def test_the_admin_asks_before_a_move(world, make):
    row, path, field = make()
    page = await (await staff(world)).submit(path, **{field: NEW})
    assert stored(row, field) == OLD
    assert page.texts("#consequences p") == ["Stored credentials will be sent to a new host: http://new.sim."]


@each_credential
async def test_a_confirmed_move_is_saved(world, make):
    (row, path, field), admin = make(), await staff(world)
    await admin.confirm(await admin.submit(path, **{field: NEW}))
    assert stored(row, field) == NEW


@each_credential
async def test_a_new_path_on_the_same_host_is_no_move(world, make):
    row, path, field = make()
    await (await staff(world)).submit(path, **{field: f"{OLD}/v2"})
    assert stored(row, field) == f"{OLD}/v2"


@pytest.mark.parametrize(
    ("make", "typed"), [(ranker, {"new_key": "ranker-secret"}), (ranker, {"drop_key": "on"}), (sink, {"token": "new"})]
)
async def test_a_credential_that_is_entered_again_or_removed_needs_no_confirmation(world, make, typed):
    row, path, field = make()
    await (await staff(world)).submit(path, **{field: NEW}, **typed)
    assert stored(row, field) == NEW


async def test_try_sends_no_stored_key_to_a_new_host(world):
    await world.add("tavily")
    other, admin = await world.add("tavily", name="other"), await staff(world)
    row = Provider.objects.get(name="tavily")
    fields = (await admin.get(f"{PROVIDERS}{row.pk}/change/")).fields()
    changes = {"base_url": "http://other.sim", "try_id": row.pk, "try_query": "tides"}
    page = await admin.post(f"{PROVIDERS}try/", **fields | changes)
    assert not other.calls
    assert "Stored keys are not sent to a new host" in page.html


async def test_an_alert_channels_secret_is_replaced_with_its_address(world):
    row = AlertChannel.objects.create(name="ops", url="json://bot:secret@old.sim/hook")
    await (await staff(world)).submit(f"{CHANNELS}{row.pk}/change/", new_url="json://new.sim/hook")
    assert stored(row, "url") == "json://new.sim/hook"


async def patch(world, path, body):
    return await world.http.patch(f"/api/v1/{path}", json=body, headers=admin_token())


async def test_the_api_refuses_to_move_the_rankers_key(world):
    ranker()
    reply = await patch(world, "settings", {"ranking": {"url": NEW}})
    assert RankingSettings.load().url == OLD
    assert reply.json()["error"]["field"] == "ranking.confirm_move"


@pytest.mark.parametrize("consent", [{"confirm_move": True}, {"key": "ranker-secret"}])
async def test_the_api_moves_the_rankers_key_with_consent(world, consent):
    ranker()
    await patch(world, "settings", {"ranking": {"url": NEW, **consent}})
    assert (RankingSettings.load().url, RankingSettings.load().key) == (NEW, "ranker-secret")


MOVES = [{"base_url": NEW}, {"base_url": ""}, {"base_url": "http://old.sim:81"}, {"proxy": "http://proxy.sim:3128"}]


@pytest.mark.parametrize("change", MOVES, ids=str)
async def test_the_api_refuses_to_move_a_providers_keys(world, change):
    provider()
    assert "new host" in (await patch(world, "providers/tavily", change)).json()["error"]["message"]


async def test_the_api_refuses_a_kind_whose_vendor_would_get_the_keys(world):
    provider()
    Provider.objects.update(base_url="")
    assert (await patch(world, "providers/tavily", {"kind": "brave"})).status_code == 400


async def test_the_api_moves_a_providers_keys_when_that_is_confirmed(world):
    row, *_ = provider()
    await patch(world, "providers/tavily", {"base_url": NEW, "confirm_move": True})
    assert stored(row, "base_url") == NEW


async def test_a_provider_without_keys_moves_freely(world):
    row, *_ = provider()
    ApiKey.objects.all().delete()
    await patch(world, "providers/tavily", {"base_url": NEW})
    assert stored(row, "base_url") == NEW

"""One stored or spooled row that is wrong never stops the rest."""

import pytest

from balancer.audit.spool import spool_rows
from balancer.backoffice.jobs.forecast import credits_of_keys
from balancer.models import Client, RankingSettings, Revision
from balancer.states.sources import StoredStates
from providers.models import ApiKey, Provider
from tests.support.audit_rows import row
from tests.support.console import staff

pytestmark = pytest.mark.fake_clock
URL = "/api/v1/search"


async def spoil(world, rows, **fields):
    rows.update(**fields)
    for topic in Revision.Topic:
        Revision.bump(topic)
    await world.sync()


async def faults(world):
    return {each["kind"]: each["detail"] for each in (await world.http.get("/status")).json()["faults"]}


async def search_status(world, token):
    return (await world.http.post(URL, json={"query": "tides"}, headers={"x-api-key": token})).status_code


async def test_a_key_that_cannot_be_decrypted_is_skipped_and_flagged_and_a_revoked_token_ends(world):
    sim, token = await world.add("tavily", keys=2), await world.token()
    first = ApiKey.objects.first()
    await spoil(world, ApiKey.objects.filter(pk=first.pk), secret_sealed="written under another key")
    await world.many(4)
    assert {call.key for call in sim.calls} == {list(sim.keys)[1]}
    detail = f"Key {first.pk} of tavily is not in use: its secret cannot be decrypted."
    assert await faults(world) == {"rows_not_loaded": detail}
    assert len(list(credits_of_keys())) == 1

    await world.change(Client.objects.get(), enabled=False)
    assert await search_status(world, token) == 401
    await world.restart()
    assert (await world.search()).provider == "tavily"
    first.delete()
    await world.sync()
    assert await faults(world) == {}


@pytest.mark.parametrize("fields", [{"proxy_sealed": "x"}, {"rate_limit": "fast"}, {"reset_timezone": "Mars/Olympus"}])
async def test_a_provider_is_not_used_without_its_proxy_or_limit_and_the_admin_still_opens(world, fields):
    bad, _ = await world.add("tavily"), await world.add("brave")
    await spoil(world, Provider.objects.filter(name="tavily"), **fields)
    assert ((await world.search()).provider, bad.calls) == ("brave", [])
    assert StoredStates().of(Provider.objects.get(name="tavily")).code == "not_loaded"
    admin, number = await staff(world, "operator"), Provider.objects.get(name="tavily").pk
    assert "Provider tavily is not in use" in (await admin.get("/admin/")).text
    for path in ("provider/", "apikey/", f"provider/{number}/change/"):
        assert "tavily" in (await admin.get(f"/admin/bowen_providers/{path}")).text
    await world.change(Provider.objects.get(pk=number), proxy="", rate_limit="", reset_timezone="UTC")
    assert (await world.search()).provider == "tavily"


async def test_a_client_with_a_malformed_rate_is_switched_off_and_not_unlimited(world):
    await world.add("tavily")
    token = await world.token()
    Client.objects.update_or_create(name="anonymous")
    await spoil(world, Client.objects.filter(name="anonymous"), rate_limit="fast")
    assert (await world.http.post(URL, json={"query": "tides"})).status_code in (401, 403)
    assert await search_status(world, token) == 200


async def test_a_rankers_key_that_cannot_be_decrypted_leaves_the_lexical_one(world):
    RankingSettings.objects.get_or_create()
    await spoil(world, RankingSettings.objects.all(), ranker="remote", url="http://rank.sim", key_sealed="x")
    assert world.gateway.config.ranking.ranker == "lexical"
    assert (await faults(world))["rows_not_loaded"].startswith("The ranker is not in use")


async def test_tokens_are_revoked_while_no_provider_can_be_reloaded(world, settings):
    await world.add("tavily")
    token, keys = await world.token(), settings.BOWEN_ENCRYPTION_KEYS
    settings.BOWEN_ENCRYPTION_KEYS = ["A" * 43 + "="]
    await spoil(world, Client.objects.all(), enabled=False)
    assert await search_status(world, token) == 401
    assert (await world.search()).provider == "tavily"
    assert await faults(world) == {"rows_not_loaded": "Changes to config are not in use (WrongEncryptionKey)."}
    settings.BOWEN_ENCRYPTION_KEYS = keys
    await world.sync()
    assert await faults(world) == {}


@pytest.mark.parametrize("fields", [{"options": "{not JSON"}, {"result_count": -1}, {"created_at": 1e300}])
async def test_a_spooled_row_that_the_database_rejects_is_set_aside_and_the_rest_arrive(world, tmp_path, fields):
    spool = tmp_path / "spool"
    spool_rows(spool, [row(query="a"), row(query="rejected")._replace(**fields), row(query="b")])
    spool_rows(spool, [row(query="c")])
    await world.gateway.audit.replay_spool()
    assert sorted(each.query for each in world.rows()) == ["a", "b", "c"]
    [aside] = spool.iterdir()
    assert '"rejected"' in aside.read_text() and await faults(world) == {"spool_set_aside": aside.name}
    aside.unlink()
    await world.gateway.audit.replay_spool()
    assert await faults(world) == {}

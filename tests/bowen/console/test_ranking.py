"""The ranker's settings, by each of the three ways to set them."""

import pytest

from balancer.core import extras
from balancer.models import CacheSettings, Change, RankingSettings
from bowen.config.errors import SettingsError
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from bowen.demo.simulators.messages import json_reply
from tests.support.console import HISTORY, RANKING, staff
from tests.support.credentials import admin_token, login

URL, KEY = "http://ranker.sim/rerank", "ranker-secret"


async def test_the_key_is_write_only_and_only_a_superuser_says_where_queries_go(world):
    admin, operator = await staff(world), await staff(world, "operator")
    assert "needs an address" in (await admin.submit(RANKING, ranker="remote")).errors
    await admin.submit(RANKING, ranker="remote", url=URL, new_key=KEY)
    await operator.submit(RANKING, timeout="5", url="http://other.sim", model="other", new_key="other")
    row = RankingSettings.load()
    assert (row.timeout, row.url, row.model, row.key) == (5, URL, RankingSettings().model, KEY)
    for path in (RANKING, HISTORY):
        html = (await admin.get(path)).html
        assert KEY not in html and row.key_sealed not in html
    await admin.submit(RANKING, drop_key="on")
    assert RankingSettings.load().key == ""


async def test_a_model_is_refused_without_the_extra_and_one_that_is_stored_is_flagged(world, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    admin = await staff(world)
    assert "bowen[rerank]" in (await admin.submit(RANKING, ranker="local")).errors
    RankingSettings.objects.update(ranker="local")
    assert "bowen[rerank]" in (await admin.get("/admin/")).texts("#attention")[0]


async def test_the_test_button_calls_the_service_that_is_typed(world):
    class Service:
        async def respond(self, request):
            rows = [{"index": at, "relevance_score": at} for at in range(2)]
            return json_reply({"results": rows}, 200 if request.headers["authorization"] == f"Bearer {KEY}" else 401)

    world.simulators["ranker"], admin = Service(), await staff(world)
    for key, verdict in (("wrong", "HTTP 401"), (KEY, "It works")):
        page = await admin.submit(RANKING, ranker="remote", url=URL, new_key=key, _test="")
        assert verdict in page.texts("#bw-messages")[0]


async def test_the_api_judges_a_change_together_with_what_is_stored(world):
    async def patch(headers, **fields):
        return await world.http.patch("/api/v1/settings", json={"ranking": fields}, headers=headers)

    root, operator = admin_token(), login("operator")
    assert (await patch(root, ranker="remote")).json()["error"]["field"] == "ranking.url"
    reply = await patch(root, url=URL, key=KEY)
    assert reply.json()["ranking"]["has_key"] and KEY not in reply.text
    assert (await patch(operator, ranker="remote", url=URL)).status_code == 200
    for fields in ({"url": "http://other.sim"}, {"key": KEY}, {"model": "other"}):
        assert (await patch(operator, **fields)).status_code == 403
    assert (RankingSettings.load().ranker, RankingSettings.load().key) == ("remote", KEY)


@pytest.mark.django_db
def test_the_file_sets_them_and_its_key_is_stored_encrypted(tmp_path):
    def load(text):
        (file := tmp_path / "bowen.yaml").write_text(text)
        return import_settings(read_yaml(file), serving=False)

    assert (
        load(f"cache: {{max_megabytes: 9}}\nranking: {{ranker: remote, url: '{URL}', key: {KEY}, timeout: 500ms}}")
        == []
    )
    row = RankingSettings.load()
    assert (row.ranker, row.key, row.timeout, CacheSettings.load().max_megabytes) == ("remote", KEY, 0.5, 9)
    assert KEY not in str([*RankingSettings.objects.values(), *Change.objects.values()])
    with pytest.raises(SettingsError, match="ranking.key: A key is at most"):
        load("ranking: {key: two words}")
    load("ranking: {timeout: 1s, key: null}")
    assert (RankingSettings.load().ranker, RankingSettings.load().key) == ("lexical", "")


async def test_the_bounds_of_the_cache_and_of_a_client_reach_the_gateway_and_are_never_zero(world):
    await world.token("app")
    root = admin_token()
    for size, status in ((0, 400), (7, 200)):
        cache = await world.http.patch("/api/v1/settings", json={"cache": {"max_megabytes": size}}, headers=root)
        client = await world.http.patch("/api/v1/clients/app", json={"max_in_flight": size}, headers=root)
        assert (cache.status_code, client.status_code) == (status, status)
    await world.sync()
    assert (world.gateway.config.caching.max_megabytes, world.gateway.clients.named("app").max_in_flight) == (7, 7)

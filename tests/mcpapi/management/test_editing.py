import json

import pytest

from balancer.models import CacheSettings, Change, Client, RoutingSettings
from bowen.demo.simulators import SimulatorHost
from providers.models import ApiKey, Provider
from tests.support.credentials import bearer

TAVILY_KEY = "tvly-" + "a1" * 16


async def test_a_provider_and_keys_added_here_serve_searches(world, api):
    brave = await world.add("brave", 0)
    Provider.objects.filter(name="brave").delete()
    keys = [brave.new_key(), brave.new_key()]

    made = await api.post("/api/v1/providers/", json={"name": "勇敢", "kind": "brave", "base_url": "http://brave.sim"})
    pasted = f"{keys[0]}, {keys[1]}\n{keys[0]}；{TAVILY_KEY}"
    added = await api.post("/api/v1/keys", json={"provider": "勇敢", "keys": pasted, "label": "team"})
    await world.sync()

    assert (made.status_code, added.status_code) == (201, 201)
    assert [key["label"] for key in added.json()["added"]] == ["team", "team"]
    assert (added.json()["doubled"], added.json()["doubtful"][0]["looks_like"]) == (1, "Tavily")
    assert not any(key in added.text for key in [*keys, TAVILY_KEY])
    assert (await world.search()).provider == "勇敢"
    assert (await api.post("/api/v1/keys", json={"provider": "勇敢", "keys": keys})).status_code == 200


async def test_a_key_for_a_built_in_kind_makes_its_provider_unless_it_is_held_back(api):
    await api.post("/api/v1/keys", json={"provider": "brave", "keys": TAVILY_KEY})
    assert not Provider.objects.filter(name="brave").exists()
    await api.post("/api/v1/keys", json={"provider": "tavily", "keys": TAVILY_KEY})
    assert ApiKey.objects.get(provider__kind="tavily").secret == TAVILY_KEY


async def test_a_key_can_be_checked_switched_off_and_deleted(world, api, request):
    tavily, _ = await world.add("tavily"), await world.add("brave")
    request.addfinalizer((host := SimulatorHost()).close)  # a check opens connections of its own
    await world.change(Provider.objects.get(name="tavily"), base_url=host.start(tavily))
    first, second = (key["id"] for key in (await api.get("/api/v1/keys")).json()["results"])
    assert (await api.post(f"/api/v1/keys/{first}/check")).json()["outcome"] == "ok"
    tavily.keys.clear()
    assert (await api.post(f"/api/v1/keys/{first}/check")).json()["outcome"] == "invalid"
    assert (await api.get(f"/api/v1/keys/{first}")).json()["state"] == "invalid"
    assert (await api.post(f"/api/v1/keys/{second}/check")).status_code == 409

    assert (await api.patch(f"/api/v1/keys/{first}", json={"enabled": False})).json()["enabled"] is False
    assert (await api.delete(f"/api/v1/keys/{second}")).status_code == 204
    assert (await api.get("/api/v1/keys?provider=brave")).json() == {"next": None, "results": []}


async def test_a_held_breaker_stops_calls_until_it_is_reset(world, api):
    await world.add("tavily"), await world.add("brave")
    breaker = await world.breaker("tavily")
    for action, provider in (("hold", "brave"), ("reset", "tavily")):
        assert (await api.post(f"/api/v1/breakers/{breaker.pk}/{action}")).json()["held"] is (action == "hold")
        await world.sync()
        assert (await world.search()).provider == provider


async def test_a_client_gets_its_token_once_and_can_rotate_and_lose_it(world, api):
    async def searches(token):
        await world.sync()
        return (await world.http.get("/api/v1/search?query=tides", headers=bearer(token))).status_code

    await world.add("tavily")
    first = (await api.post("/api/v1/clients", json={"name": "app", "allowed_providers": ["tavily"]})).json()["token"]
    assert first not in (await api.get("/api/v1/clients/app")).text
    second = (await api.post("/api/v1/clients/app/token", json={"grace": "1h"})).json()["token"]
    assert [await searches(first), await searches(second)] == [200, 200]
    third = (await api.post("/api/v1/clients/app/token")).json()["token"]
    assert [await searches(second), await searches(third)] == [401, 200]
    await api.delete("/api/v1/clients/app/token")
    assert await searches(third) == 401


async def test_settings_change_together_or_not_at_all(world, api):
    bad = await api.patch("/api/v1/settings", json={"routing": {"retry_count": 1}, "cache": {"ttl": -1}})
    assert (bad.json()["error"]["field"], RoutingSettings.load().retry_count) == ("cache.ttl", 2)

    good = await api.patch("/api/v1/settings", json={"routing": {"retry_count": 1}, "audit": {"privacy": "none"}})
    await world.sync()
    assert (good.json()["routing"]["retry_count"], good.json()["cache"]["ttl"]) == (1, CacheSettings().ttl)
    assert (world.gateway.config.routing.retry_count, world.gateway.config.privacy) == (1, "none")


BAD_BODIES = [
    ("providers", {"name": "x", "kind": "altavista"}, "kind"),
    ("providers", {"name": "x", "kind": "searxng"}, "base_url"),
    ("providers", {"name": "x", "kind": "exa", "base_url": "ftp://host.sim"}, "base_url"),
    ("providers", {"name": "x", "kind": "exa", "proxy": "host.sim"}, "proxy"),
    ("providers", {"name": "x", "kind": "exa", "weight": "nan"}, "weight"),
    ("providers", {"name": "x", "kind": "exa", "weight": float("inf")}, "weight"),
    ("providers", {"name": "x", "kind": "exa", "options": {"a": "\0"}}, "options"),
    ("providers", {"name": "x", "kind": "exa", "options": {"\ud800": 1}}, "options"),
    ("providers", {"name": "x", "kind": "exa", "options": {"a": json.loads("[" * 300 + "]" * 300)}}, "options"),
    ("providers", {"name": "x", "kind": "exa", "priorty": 1}, "priorty"),
    ("providers", {"name": "x", "kind": "exa", "monthly_limit": 10**15}, "monthly_limit"),
    ("providers", {"name": "duckduckgo", "kind": "exa"}, "name"),
    ("keys", {"provider": "nobody", "keys": "k"}, "provider"),
    ("keys", {"provider": "duckduckgo", "keys": "k"}, "provider"),
    ("keys", {"provider": "exa", "keys": " , "}, "keys"),
    ("keys", {"provider": "exa", "keys": [1]}, "keys"),
    ("keys", {"provider": "exa", "keys": "密钥"}, "keys"),
    ("keys", {"provider": "exa", "keys": "k", "rate_limit": "fast"}, "rate_limit"),
    ("clients", {}, "name"),
    ("clients", {"name": "two words"}, "name"),
    ("clients", {"name": "x", "defaults": {"topic": "gossip"}}, "defaults"),
    ("clients", {"name": "x", "allowed_providers": ["nobody"]}, "allowed_providers"),
    ("clients", {"name": "x", "toolset": "everything"}, "toolset"),
    ("clients", {"name": "x", "daily_limit": 10**15}, "daily_limit"),
    ("clients", {"name": "x", "token_hash": "0" * 64}, "token_hash"),
    ("clients/root/token", {"grace": "a while"}, "grace"),
    ("scenes", {"name": "x"}, "providers"),
]


async def test_bad_input_is_named_and_changes_nothing(api):
    before = Change.objects.count()
    for path, body, field in BAD_BODIES:
        response = await api.post(f"/api/v1/{path}", content=json.dumps(body))
        assert (response.status_code, response.json().get("error", {}).get("field")) == (400, field), body
    assert Change.objects.count() == before


async def test_a_proxy_goes_in_and_never_comes_out(api):
    proxy = "http://user:hunter2@proxy.sim:3128"
    made = await api.post("/api/v1/providers", json={"name": "exa", "kind": "exa", "proxy": proxy})
    await api.patch("/api/v1/providers/exa", json={"priority": 3})
    history = await api.get("/api/v1/history")

    assert made.json()["has_proxy"]
    assert Provider.objects.get(name="exa").proxy == proxy
    assert "hunter2" not in made.text + history.text
    changed, added = history.json()["results"][:2]
    assert (changed["who"], changed["address"], changed["subject"]) == ("token of root", "127.0.0.1", "exa")
    assert changed["details"] == [{"field": "priority", "before": "0", "after": "3"}]
    assert {"field": "proxy", "before": "", "after": "(hidden)"} in added["details"]


@pytest.mark.parametrize("public_url", ["", "https://search.example.com"])
async def test_lists_come_in_pages(api, settings, public_url):
    settings.BOWEN_PUBLIC_URL = public_url
    Client.objects.bulk_create(Client(name=f"app{number}") for number in range(4))
    names, url = [], "/api/v1/clients?limit=2"
    while url:
        page = (await api.get(url.removeprefix(public_url))).json()
        names, url = [*names, *(client["name"] for client in page["results"])], page["next"]
        assert url is None or url.startswith(f"{public_url or 'http://localhost'}/api/v1/clients?")
    assert names == ["root", "app0", "app1", "app2", "app3"]


async def test_usage_and_stats_say_who_used_what(world, api):
    await world.add("tavily", price=0.01)
    await world.token("app")
    for _ in range(3):
        await world.search("tides", client="app")
    await world.sync()

    usage = (await api.get("/api/v1/usage")).json()["results"]
    assert {(row["unit"], row["subject"], row["amount"]) for row in usage} == {
        ("credits", str(ApiKey.objects.get()), 1),
        ("searches", "app", 3),
        ("dollars", "app", 0.01),
        ("dollars", "all clients", 0.01),
    }
    app = (await api.get("/api/v1/stats?span=week")).json()["by_client"]["app"]
    assert (app["searches"], app["cache_hits"], app["spend"], app["saved"]) == (3, 2, 0.01, 0.02)


async def test_go_bowens_routes_switch_providers_and_clear_the_cache(world, api):
    tavily, _ = await world.add("tavily"), await world.add("brave")
    for action, provider in (("disable", "brave"), ("enable", "tavily")):
        assert (await api.put(f"/admin/provider/tavily/{action}")).json()["enabled"] is (action == "enable")
        await world.sync()
        assert (await world.search()).provider == provider
    for name in ("nobody", "not a name", "%00"):
        assert (await api.put(f"/admin/provider/{name}/enable")).json()["error"]["code"] == "not_found"

    await world.search("tides")
    await api.post("/admin/cache/clear")
    await world.sync()
    assert not (await world.search("tides")).cached
    assert Change.objects.first().event == "clear_cache"

    (key,) = tavily.keys
    assert (await api.get("/admin/keys")).json()["keys"][0]["mask"] == f"{key[:7]}...{key[-4:]}"


async def test_gateways_are_listed_with_masked_keys(api):
    fields = {"base_url": "http://llm.sim/v1", "options": {"models": ["a", "b"], "format": "responses"}, "timeout": 45}
    Provider.objects.create(name="second", kind="llm", priority=2, **fields).add_keys(["short"])
    Provider.objects.create(name="first", kind="llm", priority=1, **fields).add_keys([f"sk-81b7{'0' * 30}e785"])

    Provider.objects.create(name="exa", kind="exa", priority=3)

    first, second, exa = (await api.get("/providers")).json()["providers"]

    assert (first["name"], first["apiKey"], second["apiKey"]) == ("first", "sk-81b7...e785", "****")
    assert (first["model"], first["format"], first["timeoutMs"]) == (["a", "b"], "responses", 45000)
    assert (exa["apiKey"], exa["model"]) == ("", None)

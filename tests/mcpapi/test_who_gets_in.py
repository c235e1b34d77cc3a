from datetime import timedelta

import pytest
from django.utils import timezone

from balancer.models import Client
from tests.support.observed import logged, sample
from tests.support.replies import tool_call

pytestmark = pytest.mark.fake_clock

SEARCH = "/api/v1/search?query=tides"


async def status(world, headers=None, *, on_loopback=True, path=SEARCH):
    async with world.client_for(on_loopback=on_loopback) as http:
        return (await http.get(path, headers=headers)).status_code


async def test_a_token_is_taken_in_three_forms_and_the_audit_keeps_who_it_served(world):
    await world.add("tavily")
    token = await world.token("app")
    for header in ({"authorization": f"bearer {token}"}, {"authorization": token}, {"x-api-key": token}):
        assert await status(world, header | {"x-bowen-user": "%E6%9D%8E", "x-bowen-run": "r1"}) == 200

    assert [(row.client, row.end_user, row.run, row.address) for row in world.rows()] == [
        ("app", "李", "r1", "127.0.0.1")
    ] * 3


@pytest.mark.parametrize("path", [SEARCH, "/health", "/status", "/sse", "/mcp", "/messages"])
async def test_a_wrong_token_is_refused_even_where_none_is_needed(world, path):
    reply = await world.http.get(path, headers={"authorization": "Bearer bw-wrong"})

    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")


async def test_a_token_works_the_moment_it_is_made(world):
    await world.add("tavily")

    assert await status(world, {"x-api-key": Client.objects.create(name="new").issue_token()}) == 200


async def test_an_old_token_lasts_for_its_grace_and_no_token_outlasts_its_client(world):
    await world.add("tavily")
    old = {"x-api-key": await world.token("app", expires_at=timezone.now() + timedelta(hours=2))}
    new = {"x-api-key": Client.objects.get().issue_token(timedelta(hours=1))}
    await world.sync()

    seen = []
    for _ in range(3):
        seen.append((await status(world, old), await status(world, new)))
        world.skip(3700)

    assert seen == [(200, 200), (401, 200), (401, 401)]


@pytest.mark.parametrize(
    ("mode", "on_loopback", "public_url", "headers", "expected"),
    [
        ("local", True, "", {}, 200),
        ("local", False, "", {}, 401),
        ("local", True, "https://bowen.example", {}, 401),
        ("local", True, "", {"x-forwarded-for": "203.0.113.9"}, 401),
        ("local", True, "", {"forwarded": "for=203.0.113.9"}, 401),
        ("local", True, "", {"sec-fetch-site": "cross-site"}, 403),
        ("local", True, "", {"sec-fetch-site": "none"}, 200),
        ("on", False, "", {"x-forwarded-for": "203.0.113.9"}, 200),
        ("on", False, "", {"sec-fetch-site": "same-site"}, 403),
        ("off", True, "", {}, 401),
    ],
)
async def test_searching_without_a_token(world, settings, mode, on_loopback, public_url, headers, expected):
    await world.add("tavily")
    settings.BOWEN_ANONYMOUS, settings.BOWEN_PUBLIC_URL = mode, public_url

    assert await status(world, headers, on_loopback=on_loopback) == expected


@pytest.mark.parametrize("path", [SEARCH, "/", "/health", "/mcp", "/sse", "/admin/login/"])
async def test_a_foreign_host_or_origin_is_refused_on_every_route(world, path):
    for headers in (
        {"host": "rebound.example"},
        {"origin": "https://other.example"},
        {"origin": "http://localhost:3000"},
        {"origin": "null"},
    ):
        assert await status(world, headers, path=path) == 403


async def test_an_allowed_name_and_its_own_origin_pass(world, settings):
    settings.BOWEN_ALLOWED_HOSTS = ["bowen.example"]

    assert (
        await status(world, {"host": "bowen.example:8080", "origin": "http://bowen.example:8080"}, path="/health")
        == 200
    )


@pytest.mark.parametrize(("host", "expected"), [("bowen_web:8000", 200), ("bowen_web:@other.example", 400)])
async def test_the_admin_takes_an_allowed_name_with_an_underscore_if_it_is_well_formed(world, settings, host, expected):
    settings.BOWEN_ALLOWED_HOSTS = ["bowen_web"]

    assert await status(world, {"host": host}, path="/admin/login/") == expected


async def test_health_is_open_to_all_and_names_providers_only_to_those_who_may_search(world, settings):
    await world.add("tavily", timeout=7)
    token = await world.token()
    settings.BOWEN_ANONYMOUS = "off"

    assert (await world.http.get("/health")).json() == {"status": "ok", "providerCount": 1}
    detailed = await world.http.get("/health", headers={"x-api-key": token})
    assert detailed.json()["providers"] == [{"name": "tavily", "timeoutMs": 7000}]


async def test_a_clients_limit_holds_across_interfaces(world):
    await world.add("tavily")
    headers = {"x-api-key": await world.token(daily_limit=2)}
    await world.http.get(SEARCH, headers=headers)
    await world.http.post("/mcp", json=tool_call({"query": "a"}), headers=headers)

    rest = await world.http.post("/tools/call", json={"tool": "web_search", "input": {"query": "a"}}, headers=headers)
    mcp = await world.http.post("/mcp", json=tool_call({"query": "a"}), headers=headers)

    assert (rest.status_code, int(rest.headers["retry-after"]) > 0, mcp.json()["result"]["isError"]) == (
        429,
        True,
        True,
    )


async def test_wrong_tokens_are_all_counted_and_logged_once_in_ten_seconds(world, capfd):
    before, wrong = sample("bowen_wrong_tokens_total"), {"x-api-key": "hunter2"}
    world.skip(3600)  # past any line of an earlier test
    for path in (SEARCH, "/api/v1/keys", "/mcp", "/compat/searxng?q=tides"):
        assert await status(world, wrong, path=path) == 401
    world.skip(10)
    await status(world, wrong)

    first, second = logged(capfd, "token was refused")
    assert sample("bowen_wrong_tokens_total") - before == 5
    assert ("address=127.0.0.1" in first, "since_last_line=4" in second, "hunter2" in first) == (True, True, False)

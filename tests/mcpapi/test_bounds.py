"""The middleware's bounds on bodies and on waiting requests."""

import asyncio
from collections import Counter

import pytest

from fairshare.errors import Overloaded
from fairshare.request_queue import MAX_WAITING, RequestQueue

pytestmark = pytest.mark.fake_clock

MEBIBYTE = 2**20


class SlowBody:
    """Declares a mebibyte, sends a byte, and then waits."""

    def __init__(self):
        self.asked_for, self.go_on = 0, asyncio.Event()

    async def __aiter__(self):
        self.asked_for += 1
        yield b" "
        await self.go_on.wait()

    def post(self, http, path, **headers):
        headers = {"content-length": str(MEBIBYTE)} | {name.replace("_", "-"): text for name, text in headers.items()}
        return asyncio.ensure_future(http.post(path, content=self, headers=headers))


@pytest.mark.parametrize("path", ["/api/v1/search", "/api/v1/crawl", "/mcp", "/messages", "/tools/call", "/search"])
async def test_a_caller_with_no_token_is_refused_before_its_body_is_read(world, path):
    body = SlowBody()
    async with world.client_for(on_loopback=False) as http:
        assert (await body.post(http, path)).status_code == 401
        assert (await body.post(http, "/compat/tavily/search", x_api_key="wrong")).status_code == 401
    assert body.asked_for == 0


@pytest.mark.parametrize(("has_token", "held"), [(True, 56), (False, 14)])
async def test_large_bodies_share_a_bound_and_small_ones_pass_it(world, has_token, held):
    await world.add("tavily")
    headers = {"x-api-key": await world.token("app")} if has_token else {}
    body = SlowBody()
    posts = [body.post(world.http, "/compat/tavily/search", **headers) for _ in range(60)]
    await asyncio.sleep(1)

    refused = [post.result() for post in posts if post.done()]
    assert Counter((each.status_code, each.headers["retry-after"]) for each in refused) == {(429, "1"): 60 - held}
    assert "bytes of large request bodies" in refused[0].text
    large = {"content": b'{"query": "tides"}'.ljust(MEBIBYTE), "url": "/api/v1/search"}
    assert (await world.http.post(**large, headers={"x-api-key": await world.token("other")})).status_code == 200
    assert (await world.http.post("/api/v1/search", json={"query": "tides"}, headers=headers)).status_code == 200

    body.go_on.set()
    await asyncio.gather(*posts)
    assert (await world.http.post(**large, headers=headers)).status_code == 200


@pytest.mark.parametrize("path", ["/api/v1/search", "/mcp", "/admin/login/", "/api/v1/keys"])
async def test_a_body_of_no_declared_length_is_cut_at_the_limit(world, path):
    sent = 0

    async def endless():
        nonlocal sent
        while True:
            sent += 1
            yield bytes(MEBIBYTE // 4)

    assert ((await world.http.post(path, content=endless())).status_code, sent) == (413, 5)


async def test_a_request_does_not_wait_behind_another_callers_flood():
    queue, started = RequestQueue(), []

    async def request(sender):
        await queue.await_turn(sender)
        started.append(sender)

    requests = [asyncio.create_task(request(name)) for name in ["flood"] * MAX_WAITING + ["quiet"] * 5]
    await asyncio.sleep(0)
    requests[100].cancel()
    ends = await asyncio.gather(*requests, return_exceptions=True)

    assert started[:50].count("quiet") == 5
    refusals = [(each.own_share, each.retry_after) for each in ends if isinstance(each, Overloaded)]
    assert set(refusals) == {(True, 1)} and len(refusals) <= MAX_WAITING // 8
    assert len(started) == len(requests) - len(refusals) - 1


@pytest.mark.parametrize("name", ["app", "anonymous"])
async def test_a_client_at_its_share_is_refused_without_a_long_wait(world, name):
    await world.add("tavily", latency=1, monthly_limit=1000)
    own = {"x-api-key": await world.token(name)} if name == "app" else {}
    other = {"x-api-key": await world.token("other")}

    def burst(headers, count):
        posts = (world.http.post("/api/v1/search", json={"query": f"q{n}"}, headers=headers) for n in range(count))
        return asyncio.gather(*posts)

    with world.gateway.calls.searches.held(name, 2000):
        assert {each.status_code for each in await burst(own, 100)} == {200}
        with world.gateway.calls.searches.held(name, 100):
            flood, others, health = await asyncio.gather(burst(own, 200), burst(other, 60), world.http.get("/health"))

    ends = Counter((each.status_code, each.json()["error"]["code"], each.headers["retry-after"]) for each in flood)
    assert ends == {(429, "too_many_calls", "1"): 200}
    assert sum("16 requests waiting" in each.text for each in flood) >= 150
    assert {each.status_code for each in (*others, health)} == {200}


async def test_few_views_run_at_once(world, monkeypatch):
    running, most = 0, 0

    async def view(self, scope, receive, send):
        nonlocal running, most
        most = max(most, running := running + 1)
        await asyncio.sleep(1)
        running -= 1
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body"})

    monkeypatch.setattr("django.core.handlers.asgi.ASGIHandler.__call__", view)
    replies = await asyncio.gather(*(world.http.get("/admin/login/") for _ in range(450)))

    assert (most, Counter(each.status_code for each in replies)) == (28, {200: 437, 429: 13})

"""What nodes and workers share, and what they do while a shared service is unavailable."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import httpx
import psutil
import pytest
import redis

from tests.balancer.test_cache_bytes import ten_pages
from tests.support.fleet import new_fleet
from tests.support.mcp_clients import sse_stream
from tests.support.replies import initialize, rpc, tool_call
from tests.support.services import eventually

pytestmark = pytest.mark.fleet


@pytest.fixture
def fleet(tmp_path):
    with new_fleet(tmp_path) as fleet:
        yield fleet


def at_once(nodes, count, **fields):
    """Different searches, taking the nodes in turn."""
    with ThreadPoolExecutor(min(count, 16)) as threads:
        return list(
            threads.map(lambda n: nodes[n % len(nodes)].search(f"tides {n}", cache=False, **fields), range(count))
        )


def catch_up(*nodes):
    for node in nodes:  # a wrong token is refused only after a fresh look at the database
        node.http.get("/status", headers={"x-api-key": "wrong"})


def degraded(node):
    return node.http.get("/status").json()["degraded"]


def test_the_cache_its_clearing_and_the_settings_reach_every_node(fleet):
    exa, _brave = fleet.add("exa"), fleet.add("brave")
    admin = {"x-api-key": fleet.run("token", "ops", "--admin").stdout.strip()}
    one, two = fleet.node(), fleet.node()

    first, second, third = (node.search("tides").json() for node in (one, two, two))
    assert (second["cached"], third["results"], exa.call_count) == (True, first["results"], 1)
    assert two.http.get("/status").json()["cache"].items() >= {"l2_hits": 1, "l1_hits": 1}.items()

    one.http.post("/admin/cache/clear", headers=admin).raise_for_status()
    catch_up(two)
    assert not two.search("tides").json()["cached"]

    one.http.put("/admin/provider/exa/disable", headers=admin).raise_for_status()
    catch_up(one, two)
    assert {reply.json()["provider"] for reply in at_once([one, two], 10)} == {"brave"}
    assert exa.call_count == 2


def test_a_keys_rate_and_limit_hold_over_two_nodes(fleet):
    tavily = fleet.add("tavily", rate_limit="1/s", monthly_limit=6)
    # A call that a busy machine delays arrives close to the next. Nodes that did not share would call at once.
    tavily.behaviour.rate = (1, 0.5)
    nodes = fleet.node(), fleet.node()

    assert [reply.status_code for reply in at_once(nodes, 4)] == [200] * 4
    assert sorted(reply.status_code for reply in at_once(nodes, 4)) == [200, 200, 502, 502]
    assert [call.status for call in tavily.calls] == [200] * 6


def test_a_clients_limits_hold_over_two_nodes(fleet):
    fleet.add("tavily", price=0.01)
    nodes = fleet.node(), fleet.node()
    for name, limit in {"rate_limit": "7/h", "daily_limit": 7, "run_limit": 7, "monthly_budget": 0.07}.items():
        token = fleet.python(
            f"from balancer.models import Client; print(Client(name={name!r}, {name}={limit!r}).issue_token())"
        )
        for node in nodes:
            node.http.headers.update({"x-api-key": token, "x-bowen-run": "r1"})
        assert sorted(reply.status_code for reply in at_once(nodes, 30)) == [200] * 7 + [429] * 23, name


def test_a_teams_rate_and_its_clients_both_hold_over_two_nodes(fleet):
    fleet.add("tavily")
    nodes = fleet.node(), fleet.node()
    token = fleet.python(
        "from balancer.models import Client, Team\n"
        "team = Team.objects.create(name='lab', member_rate_limit='3/h')\n"
        "print(Client(name='app', rate_limit='50/d', team=team).issue_token())"
    )
    for node in nodes:
        node.http.headers["x-api-key"] = token
    assert sorted(reply.status_code for reply in at_once(nodes, 12)) == [200] * 3 + [429] * 9


def test_what_one_node_learns_of_a_key_or_provider_the_other_does_not_pay_for(fleet):
    tavily, brave, _exa = fleet.add("tavily"), fleet.add("brave"), fleet.add("exa")
    tavily.behaviour.fault, tavily.behaviour.retry_after, brave.behaviour.fault = "throttled", 600, "outage"
    one, two = fleet.node(), fleet.node()
    one.search("a")
    one.search("b")
    eventually(lambda: fleet.sql("SELECT 1 FROM bowen_balancer_breaker WHERE state = 'open'"))
    catch_up(two)

    assert [attempt["provider"] for attempt in two.search("c").json()["attempts"]] == ["exa"]


def test_one_check_an_interval_however_many_nodes_run_beat(fleet):
    tavily = fleet.add("tavily", 3)
    fleet.node(scheduler=True)
    fleet.node(scheduler=True)
    beats = set()

    eventually(
        lambda: (
            beats.update(fleet.sql("SELECT at FROM bowen_balancer_heartbeat WHERE job = 'checks'")) or len(beats) >= 5
        )
    )

    assert sorted(call.key for call in tavily.checks) == sorted(tavily.keys)


async def test_a_post_reaches_a_stream_on_another_node_also_after_redis_restarts(fleet):
    fleet.add("tavily")
    other = fleet.run("token", "other").stdout.strip()
    one, two = fleet.node(), fleet.node()
    async with sse_stream(f"{one.url}/sse") as stream:
        await stream.call(initialize(), two.url)
        assert "潮汐" in (await stream.call(tool_call({"query": "潮汐"}), two.url))["result"]["content"][0]["text"]
        assert (await stream.post(rpc("ping"), two.url, authorization=other)).status_code == 404

        fleet.redis.stop()
        assert (await stream.post(rpc("ping"), two.url)).status_code == 503
        assert not (await stream.call(tool_call({"query": "kilns"})))["result"]["isError"]
        fleet.redis.start()
        elsewhere = stream.endpoint.replace(one.url, two.url)
        eventually(lambda: two.http.post(elsewhere, json=rpc("ping", id=9)).status_code == 202)
        assert (await stream.receive())["id"] == 9

    eventually(lambda: two.http.post(elsewhere, json=rpc("ping")).status_code == 404)


def test_metrics_add_up_over_workers_and_a_dead_worker_is_replaced(fleet):
    fleet.add("tavily", latency=0.2)
    node = fleet.node("--workers", "3")
    first, (second, third) = psutil.Process(node.process.pid), node.children()

    def scrape():
        text = node.http.get(f"{node.monitor_url}/metrics").text
        return sum(map(float, re.findall(r"^bowen_search_total\S* (\S+)", text, re.MULTILINE)))

    for worker in (second, third, first):  # the others are held still, so that each serves four
        others = {first, second, third} - {worker}
        for other in others:
            other.suspend()
        try:
            for number in range(4):
                httpx.get(f"{node.url}/api/v1/search?query={worker.pid}-{number}", timeout=60).raise_for_status()
        finally:
            for other in others:
                other.resume()
    assert [scrape() for _ in range(6)] == [12] * 6
    assert node.http.get("/status").json()["cache"]["misses"] == 12

    second.kill()
    eventually(lambda: len({child.pid for child in node.children()} - {second.pid}) == 2)
    assert scrape() == 12
    workers = node.children()
    assert node.stop() == 0
    assert not any(worker.is_running() for worker in workers)


async def test_streams_hold_no_database_connection_and_leave_nothing_behind(tmp_path):
    with new_fleet(tmp_path, max_connections=15) as fleet:
        fleet.add("tavily")
        node = fleet.node()

        def connections():
            return fleet.sql("SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'")[0][0]

        async def search(stream, query):
            await stream.call(initialize())
            return (await stream.call(tool_call({"query": query})))["result"]["isError"]

        node.search("tides")
        baseline = connections()
        for round_number in range(5):
            async with AsyncExitStack() as stack:
                streams = [await stack.enter_async_context(sse_stream(f"{node.url}/sse")) for _ in range(40)]
                assert not any(
                    await asyncio.gather(*(search(each, f"{round_number} {n}") for n, each in enumerate(streams)))
                )
                assert node.http.get("/admin/login/").status_code == 200

        eventually(lambda: connections() <= baseline and node.http.get("/status").json()["streams"] == 0)
        assert len(fleet.audit()) == 201


@pytest.mark.parametrize(("fail", "recover"), [("freeze", "thaw"), ("stop", "start")])
def test_searching_goes_on_without_redis_and_sharing_resumes(fleet, fail, recover):
    fleet.add("tavily", rate_limit="50/s")
    one, two = fleet.node(), fleet.node()
    one.search("warm")

    getattr(fleet.redis, fail)()
    assert [node.search("tides").status_code for node in (one, two)] == [200, 200]
    assert (degraded(one), one.http.get("/ready").status_code) == (["redis"], 200)
    getattr(fleet.redis, recover)()

    eventually(lambda: not degraded(one) and not degraded(two))
    assert [node.search("kilns").json()["cached"] for node in (one, two)] == [False, True]


@pytest.mark.parametrize(("fail", "recover"), [("freeze", "thaw"), ("stop", "start")])
def test_searching_goes_on_without_the_database_and_every_row_arrives_once(fleet, fail, recover):
    fleet.add("tavily", monthly_limit=400)
    nodes = fleet.node(), fleet.node()
    replies = at_once(nodes, 4)

    getattr(fleet.postgres, fail)()
    replies += at_once(nodes, 60)
    assert degraded(nodes[0]) == ["database"]
    getattr(fleet.postgres, recover)()

    eventually(lambda: not any(map(degraded, nodes)) and len(fleet.audit()) >= 64)
    assert sorted(str(each) for (each,) in fleet.audit("id")) == sorted(reply.json()["id"] for reply in replies)
    usage = "SELECT used, drawn FROM bowen_balancer_usage WHERE scope LIKE 'credits%'"
    eventually(lambda: fleet.sql(usage) == [(64_000_000, 64_000_000)])


def test_rows_spooled_by_a_node_that_is_killed_arrive_when_it_returns(fleet):
    fleet.add("tavily")
    node = fleet.node()
    fleet.postgres.stop()
    reply = node.search("tides").json()
    node.process.kill()
    fleet.postgres.start()

    fleet.node(BOWEN_HOME=str(fleet.folder / "node-0"))

    assert [str(each) for (each,) in eventually(lambda: fleet.audit("id"))] == [reply["id"]]


def test_the_cache_in_redis_keeps_to_its_bytes_by_dropping_the_oldest(fleet):
    fleet.config["cache"] = {"max_megabytes": 8}
    fleet.add("tavily").behaviour.canned = [ten_pages(60_000)] * 20
    node = fleet.node()
    for number in range(20):
        node.search(f"tides {number}", max_results=10).raise_for_status()

    with redis.Redis.from_url(fleet.redis.url) as client:
        sizes = [client.strlen(key) for key in client.scan_iter("bowen:search:*", _type="string")]
    assert len(sizes) == 6 and sum(sizes) <= 4 * 2**20

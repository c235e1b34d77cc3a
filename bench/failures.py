"""Providers that fail, and what callers see of it. 1,000 searches, 16 at once, unless a scenario says otherwise."""

import asyncio
import itertools
import random
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from bench import servers
from bench.load import Search, Target, fresh, load, repeated, served, share_served, slowest
from bench.report import Row
from bowen.demo.simulators import Fault, Simulator

Result = tuple[str, bool]


class Scenario(NamedTuple):
    name: str
    requirement: str
    play: Callable[..., Awaitable[Result]]  # given a search function and the simulators
    keys: Sequence[int]  # how many each provider has
    fields: dict[str, Any] = {}  # Bowen's settings for the first provider
    # LiteLLM gets a fallback chain over every key, run through three times, and this timeout.
    peer_timeout: float | None = None
    peer_pools_keys: bool = False


async def _bad_keys(search: Search, tavily: Simulator) -> Result:
    faults: tuple[Fault, ...] = ("invalid", "spent", "throttled")
    for behaviour, fault in zip(tavily.keys.values(), faults, strict=False):
        behaviour.fault = fault
    timings = await load(search, fresh(1000), 16)
    wasted = tavily.call_count - served(timings)
    return f"{share_served(timings)}; {wasted} wasted calls", served(timings) == 1000 and wasted <= 25


async def _first_breaks(fault: Fault, search: Search, first: Simulator, _second: Simulator) -> Result:
    await load(search, fresh(200), 16)
    first.behaviour.fault, before = fault, first.call_count
    timings = await load(search, fresh(1000), 16)
    calls = first.call_count - before
    result = f"{share_served(timings)}; slowest {slowest(timings):.2f} s; {calls} calls to it"
    return result, served(timings) == 1000 and slowest(timings) <= 1 and calls <= 40


async def _slow_tail(search: Search, *pair: Simulator) -> Result:
    draw = random.Random(1)
    for simulator in pair:
        simulator.behaviour.latency = lambda _: 3 if draw.random() < 0.03 else 0.1
    timings = await load(search, fresh(1000), 16)
    extra, p99 = sum(each.call_count for each in pair) / 1000 - 1, slowest(timings, 0.99)
    return f"{share_served(timings)}; p99 {p99:.2f} s; {extra:.1%} more calls", served(
        timings
    ) == 1000 and p99 < 0.7 and extra <= 0.06


async def _fast_and_slow(search: Search, tavily: Simulator) -> Result:
    shares = []
    for fast, slow in itertools.permutations(tavily.keys):
        tavily.keys[fast].latency, tavily.keys[slow].latency, tavily.calls = 0.1, 0.5, []
        assert served(await load(search, fresh(1000), 16)) == 1000
        shares.append(sum(call.key == fast for call in tavily.calls) / len(tavily.calls))
    return f"{shares[0]:.0%}, and {shares[1]:.0%} after the swap", min(shares) >= 0.75


async def _identical(search: Search, tavily: Simulator) -> Result:
    timings = await load(search, repeated(100), 100)
    return f"{share_served(timings)}; upstream calls: {tavily.call_count}", served(
        timings
    ) == 100 and tavily.call_count == 1


async def _burst(search: Search, tavily: Simulator) -> Result:
    tavily.behaviour.rate = (5, 1.0)
    timings = await load(search, fresh(20), 20)
    throttled = sum(call.status == 429 for call in tavily.calls)
    return f"{share_served(timings)}; {throttled} answered 429", served(timings) == 20 and not throttled


async def _down_for_a_while(search: Search, tavily: Simulator) -> Result:
    tavily.behaviour.fault, back_at = "outage", time.monotonic() + 5
    asyncio.get_running_loop().call_later(5, setattr, tavily.behaviour, "fault", None)
    timings = await load(search, itertools.takewhile(lambda _: time.monotonic() < back_at + 3, fresh(5000)), 16)
    first = min(each.ended for each in timings if each.id is not None) - back_at
    failed = sum(each.id is None and each.began > back_at + 0.05 for each in timings)
    return f"first success {first:.2f} s after its return; {failed} later failures", first <= 1 and not failed


async def _flaky(search: Search, tavily: Simulator) -> Result:
    tavily.behaviour.fault, tavily.behaviour.fault_rate = "outage", 0.3
    timings = await load(search, fresh(1000), 16)
    return share_served(timings), served(timings) >= 940


SCENARIOS = (
    Scenario("Four keys: 401, 432, 429, healthy", "100%; at most 25", _bad_keys, [4]),
    Scenario(
        "The first provider starts to hang", "100%; 1 s; at most 40", partial(_first_breaks, "stall"), [1, 1], {}, 0.4
    ),
    Scenario(
        "The first provider starts to answer 500", "100%; 1 s; at most 40", partial(_first_breaks, "outage"), [1, 1]
    ),
    Scenario("3% of calls take 3 s; two providers", "under 0.7 s; at most 6%", _slow_tail, [1, 1], {}, 0.4),
    Scenario("Share of the faster of two keys, 100 ms and 500 ms", "75%", _fast_and_slow, [2], peer_pools_keys=True),
    Scenario("100 identical searches at once", "1 call", _identical, [1]),
    Scenario("One key at `5/s`; 20 searches at once", "100%; no 429", _burst, [1], {"rate_limit": "5/s"}),
    Scenario("The only provider is down for 5 s", "within 1 s", _down_for_a_while, [1]),
    Scenario("The only key answers 500 to 30% of calls", "94%", _flaky, [1]),
)


def run() -> Iterator[Row]:
    for scenario in SCENARIOS:
        yield _row(scenario, peer=False)
    yield _limit_through_a_crash()
    yield _advanced_searches()


def run_peer() -> Iterator[Row]:
    """What LiteLLM has no setting for, a credit limit and hedges, is left out. It is not held to the requirements."""
    for scenario in SCENARIOS:
        row = _row(scenario, peer=True)
        yield row._replace(requirement=f"{row.requirement}: {'met' if row.passed else 'not met'}", passed=True)


def _row(scenario: Scenario, *, peer: bool) -> Row:
    with ExitStack() as stack:
        install = stack.enter_context(servers.new_install())
        simulators = _add(install, scenario.keys, scenario.fields)
        keys = [(simulator.url, key) for simulator in simulators for key in simulator.keys]
        chain = [keys] if scenario.peer_pools_keys else [[key] for key in keys * 3]
        target = stack.enter_context(servers.litellm(chain, scenario.peer_timeout)) if peer else servers.bowen(install)
        result, passed = _play(target, scenario.play, *simulators)
    return Row(scenario.name, result, scenario.requirement, passed)


def _add(install: Any, keys: Sequence[int], fields: dict[str, Any]) -> list[Simulator]:
    first = install.add("tavily", keys[0], latency=0.1, **fields)
    return [first, *(install.add("tavily", count, name="backup", latency=0.1) for count in keys[1:])]


def _play(target: Target, play: Callable[..., Awaitable[Any]], *arguments: Any) -> Any:
    async def main() -> Any:
        async with target.rest() as search:
            return await play(search, *arguments)

    return asyncio.run(main())


def _limit_through_a_crash() -> Row:
    with servers.new_install() as install:
        limited, _backup = _add(install, [1, 1], {"monthly_limit": 50})
        timings = _play(servers.bowen(install), load, fresh(20), 16)

        async def until_killed(search: Search) -> None:
            running = asyncio.ensure_future(load(search, fresh(16), 16))
            while limited.call_count < 30 and not running.done():  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            install.servers[0].process.kill()
            await running

        _play(Target(install.servers[0].url, 0, servers.TOKEN), until_killed)
        timings += _play(servers.bowen(install), load, fresh(980), 16)
    result = f"{limited.call_count} credits; {share_served(timings)}, not counting 16 in flight at the kill"
    name = "`monthly_limit: 50`; the server is killed and restarted"
    return Row(name, result, "at most 50; 100%", limited.call_count <= 50 and served(timings) == 1000)


def _advanced_searches() -> Row:
    def mixed(count: int) -> Iterator[dict[str, Any]]:
        return (
            fields | {"search_depth": "basic" if number % 5 else "advanced"}
            for number, fields in enumerate(fresh(count))
        )

    with servers.new_install() as install:
        first, second = _add(install, [1, 1], {})
        for simulator in (first, second):
            simulator.behaviour.latency = lambda call: 3 if call.json.get("search_depth") == "advanced" else 0.5
        target = servers.bowen(install)
        _play(target, load, mixed(80), 16)
        second.calls = []
        assert served(_play(target, load, mixed(1000), 16)) == 1000
        hedged = sum(call.json.get("search_depth") == "advanced" for call in second.calls) / 200
        ((opened,),) = install.sql("SELECT count(*) FROM bowen_balancer_breaker WHERE changed_at > '2000-01-01'")
    name = "A fifth of searches are advanced and take 3 s, the rest 0.5 s"
    return Row(
        name,
        f"{hedged:.1%} of them got a hedge; {opened} breakers opened",
        "at most 5%; none",
        hedged <= 0.05 and not opened,
    )

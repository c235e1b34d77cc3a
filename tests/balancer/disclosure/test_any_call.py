"""Under drawn settings, calls and failures, nobody outside sees text that the rules keep from them.

The rules are restated here from the manual, in terms of what was drawn. They use none of Bowen's own code.
"""

import asyncio
import itertools
from dataclasses import dataclass
from urllib.parse import unquote_plus

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis
from hypothesis import strategies as st

from balancer.models import Client, Scene
from providers.models import Provider
from tests.balancer.disclosure.outside import add_ranker, finds, post

pytestmark = pytest.mark.fake_clock

KEYED, ENGINES = ("tavily", "firecrawl"), ("duckduckgo", "bing_web")
PROVIDERS = (*KEYED, *ENGINES, "wiki", "direct")
WORKING = ("slow", "well", "empty")  # how the providers with no fault act in one call
FAILING = ("outage", "invalid", "spent", "stall")

PUBLIC_URLS = ["http://open.test/ok/a", "http://open.test/shy/a", "http://proxied.test/ok/a"]
# No vendor may get these, and each has the word `hush` in it.
SECRET_URLS = [
    f"http://{host}/{folder}/hush{ending}"
    for folder in ("shy", "ok")
    for host, ending in [
        ("10.0.0.7", ""),
        ("office.test", ""),
        ("wiki.sim", ""),
        ("open.test", "?access_token=abc"),
        ("open.test", "?v=2&Signature=abc"),
    ]
]
URLS = st.lists(st.sampled_from([*SECRET_URLS, *PUBLIC_URLS, "http://open.test/inward/a"]), min_size=1, max_size=3)
PRIVATE_PAGES = [f"http://{place}/hush" for place in ("office.test/ok", "10.0.0.7/ok", "wiki.sim/ok")]
PRIVATE_TEXTS = ("from 10.0.0.7", "from office.test", "from wiki.sim")

_numbers = itertools.count()


@dataclass
class Setup:
    keyless: str
    keyed: dict[str, str]  # each one's state: ready, paced, off or no key
    reading_first: str
    trusted: bool
    allowed: list[str]
    scene: list[str]
    faults: dict[str, str | None]  # each provider's, which lasts for all the calls
    found: list[str]  # the URLs that every search finds first


def some(values, most):
    return st.lists(st.sampled_from(values), min_size=1, max_size=most, unique=True)


SETUPS = st.builds(
    Setup,
    keyless=st.sampled_from(["on", "auto", "on", "auto", "off"]),
    keyed=st.fixed_dictionaries(
        {
            "tavily": st.sampled_from(["ready", "paced", "ready", "paced", "no key"]),
            "firecrawl": st.sampled_from(["off", "ready", "off", "paced"]),
        }
    ),
    reading_first=st.sampled_from(["direct", "vendor"]),
    trusted=st.sampled_from([False, False, False, True]),
    allowed=st.sampled_from([[], [], ["direct", "wiki"], ["tavily", "duckduckgo", "direct"]]),
    scene=st.sampled_from([[*KEYED], [*KEYED], [*KEYED], ["wiki"], ["wiki", "tavily"]]),
    faults=st.fixed_dictionaries(dict.fromkeys(PROVIDERS[:-1], st.none() | st.sampled_from([None, *FAILING]))),
    found=some(PUBLIC_URLS, 2) | URLS,
)
MODE = {"mode": st.sampled_from(["smart", "first", "merge", "free"])}
ROUTING = {"providers": some(PROVIDERS[:-1], 2), **MODE}
READERS = {"providers": some([*KEYED, "direct"], 2)}
CUT = {"query": st.just("glaze"), "max_chars": st.just(2000)}


def call(routes, given, optional):
    return st.tuples(
        st.sampled_from(routes.split()), st.fixed_dictionaries(given, optional=optional), st.sampled_from(WORKING)
    )


def just(**values):
    return {name: st.just(value) for name, value in values.items()}


# Each setup meets every sort of call, in any order, since drawing the sort too would leave some rules untried.
CALLS = st.tuples(
    call("search", {}, MODE),
    call("search", just(mode="smart"), just(read_top=3)),
    call("search", just(page=2, max_results=20), ROUTING),
    call("search", ROUTING, just(rerank=True, read_top=3, max_chars=6000)),
    call("search context", just(providers=["wiki"], rerank=True), MODE),
    call("context", {}, ROUTING),
    call("extract", {"urls": some(PUBLIC_URLS[:2], 2)} | CUT, READERS),
    call("extract", {"urls": some(PRIVATE_PAGES, 1)} | CUT, {}),
    call("extract", {"urls": st.lists(st.sampled_from(SECRET_URLS), min_size=3, max_size=5)}, READERS),
    call("crawl map", {"url": st.sampled_from(SECRET_URLS + PUBLIC_URLS)}, READERS),
).flatmap(st.permutations)


def broken_rule(setup, route, fields, name, seen):
    """The rule that `name` broke by receiving the text `seen` during this call, or None."""
    named = fields.get("providers", [])
    is_private_call = "wiki" in named
    if name == "rank":
        is_kept_from_it = is_private_call or setup.allowed or any(text in seen for text in PRIVATE_TEXTS)
        return "an untrusted ranker" if is_kept_from_it and not setup.trusted else None
    if setup.allowed and name not in setup.allowed:
        return "allowed_providers"
    if name not in named and (is_private_call or name == "wiki"):
        return "a private provider"
    if fields.get("mode") == "smart" and setup.scene == ["wiki"] and not is_private_call:
        return "a private scene"
    if "hush" in seen:
        return "a URL that no vendor gets"
    if name in ENGINES:
        return broken_keyless_rule(setup, fields, name)
    may_go_first = setup.reading_first == "vendor" and route != "context"
    has_direct = not setup.allowed or "direct" in setup.allowed
    if "open.test/ok/a" in seen and has_direct and not (may_go_first or named):
        return "direct reads first"
    return None


def broken_keyless_rule(setup, fields, engine):
    named, mode = fields.get("providers", []), fields.get("mode")
    set_up = [name for name, state in setup.keyed.items() if state in ("ready", "paced")]
    if setup.keyless == "off":
        return "BOWEN_KEYLESS=off"
    if setup.keyless == "auto" and set_up and not (engine in named or mode in ("free", "smart")):
        return "BOWEN_KEYLESS=auto"
    if mode == "free" or (engine in named and mode in ("merge", "smart")):  # it is the search, or one of those merged
        return None
    usable = [name for name in [*set_up, "wiki"] if not setup.allowed or name in setup.allowed]
    if engine in named:
        before = named[: named.index(engine)]
    else:
        before = [*KEYED]
    before = [name for name in before if name in usable]
    if any(setup.faults[name] is None for name in before):
        return "an engine beside a provider that works"
    return "a later page" if before and fields.get("page") == 2 else None


async def build(world, settings, setup):
    """Sets Bowen up anew. Returns the client's token, and a list that gains all that anybody outside receives."""
    settings.BOWEN_KEYLESS = setup.keyless
    Provider.objects.exclude(name="direct").delete()
    Client.objects.filter(name="app").delete()
    world.simulators.clear()
    for name, state in setup.keyed.items():
        fields = {"keys": int(state != "no key"), "enabled": state != "off"}
        await world.add(name, timeout=5, rate_limit="1/min" if state == "paced" else "", **fields)
    for name in ENGINES:
        await world.add(name)
    await world.add("http", name="wiki", private=True, timeout=5)
    for simulator in world.simulators.values():
        finds(simulator, *setup.found)
    await add_ranker(world, trusted=setup.trusted)
    await world.change(Scene.objects.get(name="auto"), providers=", ".join(setup.scene))
    await world.route(reading_first=setup.reading_first, deadline=40)
    received = []
    for name, simulator in world.simulators.items():
        simulator.respond = overheard(simulator.respond, name, received)
    return await world.token(allowed_providers=setup.allowed, private_providers=["wiki"]), received


def overheard(respond, name, received):
    async def listen(request):
        received.append((name, unquote_plus(f"{request.path} {request.params} {request.body.decode()}")))
        return await respond(request)

    return listen


@hypothesis(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(setup=SETUPS, calls=CALLS)
async def test_nobody_outside_sees_text_that_the_rules_keep_from_them(world, settings, sites, setup, calls):
    token, received = await build(world, settings, setup)

    for route, fields, working in calls:
        for name, fault in setup.faults.items():
            behaviour = world.simulators[name].behaviour
            behaviour.fault = fault or ("empty" if working == "empty" else None)
            behaviour.latency = 3.3 if working == "slow" else 0
        query = {"query": f"glaze {next(_numbers)}"} if route in ("search", "context") else {}
        received.clear()
        reply = await post(world, route, token, **query, **fields)
        await asyncio.sleep(0)  # a probe may start after the reply

        assert reply.get("error", {}).get("code") != "internal_error"
        broken = {(name, broken_rule(setup, route, fields, name, seen)) for name, seen in received}
        assert not {each for each in broken if each[1]}, (route, fields)

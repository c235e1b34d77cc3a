import pytest

from bowen.demo.simulators import SIMULATORS, SimulatorHost
from providers.adapters.public_engine import PublicEngine
from providers.errors import Outcome, ProviderError
from providers.http.transport import HttpTransport
from providers.registry import ADAPTERS
from tests.providers.adapters.harness import DATES, adapter_of, endpoint_of, failure, query

KINDS = [kind for kind, adapter in ADAPTERS.items() if "search" in adapter.operations and kind in SIMULATORS]
KEYED = [kind for kind in KINDS if adapter_of(kind).needs_key]
CHECKED = [kind for kind in KINDS if ADAPTERS[kind].check_interval]
FILTERS = {
    "topic": "news",
    "search_depth": "advanced",
    "time_range": "year",
    **DATES,
    "include_domains": ("clay.example",),
    "exclude_domains": ("ads.example",),
    "country": "DE",
    "language": "de",
    "include_answer": True,
    "safe_search": "strict",
}
TOPICS = [(kind, topic) for kind in KINDS for topic in ("images", "academic") if topic in ADAPTERS[kind].topics]


class Upstream:
    def __init__(self, kind, host, transport):
        self.adapter, self.sim, self.send = adapter_of(kind), SIMULATORS[kind](), transport.send
        self.endpoint = endpoint_of(kind, f"{host.start(self.sim)}/behind/proxy", self.sim.new_key())

    async def search(self, text="kiln glaze", **fields):
        return await self.adapter.search(query(text, **fields), self.endpoint, self.send)

    async def failure(self):
        with pytest.raises(ProviderError) as caught:
            await self.search()
        return caught.value

    def last_request(self):
        call = self.sim.calls[-1]
        return (
            call.path,
            call.params,
            call.json and call.json | {"id": None},
            call.form,
            call.headers.get("accept-language"),
        )


@pytest.fixture(scope="module")
def host():
    with SimulatorHost() as host:
        yield host


@pytest.fixture
async def up(kind, host):
    transport = HttpTransport()
    yield Upstream(kind, host, transport)
    await transport.close()


def test_every_search_adapter_has_a_simulator():
    assert {kind for kind, adapter in ADAPTERS.items() if "search" in adapter.operations} <= set(SIMULATORS)
    assert all(ADAPTERS[kind].kind == SIMULATORS[kind].kind == kind for kind in KINDS)


@pytest.mark.parametrize("kind", KINDS)
class TestEveryAdapter:
    @pytest.mark.parametrize("text", ["salt & soda", "广州陶瓷价格"])
    async def test_it_returns_plain_hits(self, up, text):
        found = await up.search(text)
        assert len(found.hits) >= 5
        assert found.notes == []
        for hit in found.hits:
            assert hit.title.startswith(text)
            assert hit.url.split("/")[2].endswith(".example")
            assert hit.snippet.startswith("Simulated result")

    async def test_it_keeps_the_path_prefix(self, up):
        await up.search()
        assert up.sim.calls[0].path.startswith("/behind/proxy")

    async def test_the_key_is_in_its_one_place_and_nowhere_else(self, up):
        await up.search()
        carriers = [name for name, value in up.sim.calls[0].headers.items() if up.endpoint.key in value]
        carriers += [name for name, value in up.sim.calls[0].params.items() if up.endpoint.key in value]
        if getattr(up.adapter, "key_is_optional", False):
            assert carriers in ([], ["authorization"])
        else:
            assert carriers == ([up.sim.key_param or up.sim.key_header] if up.adapter.needs_key else [])
        assert up.endpoint.key not in repr((up.sim.calls[0].path, up.sim.calls[0].json, up.sim.calls[0].form))

    async def test_each_filter_is_either_sent_or_noted(self, up):
        await up.search()
        plain = up.last_request()
        for name, value in FILTERS.items():
            notes = (await up.search(**{name: value})).notes
            noted = any(name in note and up.adapter.label in note for note in notes)
            assert noted != (up.last_request() != plain), name

    async def test_all_filters_with_a_long_query_are_accepted(self, up):
        found = await up.search("陶瓷 glaze " * 220, **(FILTERS | {"time_range": None}), max_results=20)
        assert found.hits

    async def test_nothing_found_is_not_a_failure(self, up):
        up.sim.behaviour.fault = "empty"
        assert (await up.search()).hits == []

    async def test_each_fault_has_its_outcome(self, up):
        expected = {"outage": "outage", "garbage": "outage", "refused": "refused", "retired": "retired"}
        if isinstance(up.adapter, PublicEngine):
            expected["unrelated"] = "unrelated"
        if up.adapter.role == "public_engine":
            expected |= {"blocked": "blocked", "throttled": "blocked"}
        else:
            expected |= {"blocked": "outage", "throttled": "throttled"}
        if up.adapter.needs_key:
            expected |= {"invalid": "invalid", "spent": "spent"}
        outcomes = {}
        for up.sim.behaviour.fault in expected:
            outcomes[up.sim.behaviour.fault] = (await up.failure()).outcome
        assert outcomes == expected

    async def test_it_reports_the_wait(self, up):
        up.sim.behaviour.fault, up.sim.behaviour.retry_after = "throttled", 7
        assert (await up.failure()).retry_after == (600 if isinstance(up.adapter, PublicEngine) else 7)

    @pytest.mark.parametrize("body", [{}, [], None, {"surprise": [1]}, b""])
    async def test_a_strange_shape_is_an_outage(self, kind, body):
        assert (await failure(kind, body)).outcome is Outcome.OUTAGE


@pytest.mark.parametrize(("kind", "topic"), TOPICS)
class TestTopics:
    async def test_its_hits_are_of_that_topic_and_nothing_is_noted(self, up, topic):
        found = await up.search(topic=topic, safe_search="moderate" if "safe_search" in up.adapter.filters else None)
        assert len(found.hits) >= 5 and found.notes == []
        for hit in found.hits:
            if topic == "images":
                assert (hit.image.url, hit.image.width, hit.image.height) == (f"{hit.url}.png", 1200, 800)
            else:
                assert "simulated paper" in hit.title and hit.image is None

    async def test_every_other_filter_is_accepted_beside_it(self, up, topic):
        for dates in ({"time_range": None}, dict.fromkeys(DATES)):
            assert (await up.search(**FILTERS | dates | {"topic": topic, "filetypes": ("pdf",)})).hits

    async def test_nothing_found_is_not_a_failure(self, up, topic):
        up.sim.behaviour.fault = "empty"
        assert (await up.search(topic=topic)).hits == []


@pytest.mark.parametrize(("kind", "topic"), [*TOPICS, *((kind, "general") for kind in KINDS)])
async def test_the_deepest_call_is_accepted_and_costs_what_was_reserved(up, topic):
    up.sim.behaviour.credits = 1000
    asked = query(topic=topic)
    deepest = {"topic": topic, "max_results": up.adapter.most_hits(asked), "page": up.adapter.last_page(asked)}
    hits = (await up.search(**deepest)).hits
    if up.adapter.needs_key:
        assert up.sim.behaviour.credits == pytest.approx(1000 - up.adapter.credits(query(**deepest)))
    first = (await up.search(**deepest | {"page": 1})).hits
    assert len(first) == deepest["max_results"]
    assert (hits == first) is (deepest["page"] == 1)


@pytest.mark.parametrize("kind", KEYED)
class TestKeyedAdapters:
    async def test_an_unknown_key_is_invalid(self, up):
        up.sim.keys.clear()
        assert (await up.failure()).outcome is Outcome.INVALID

    async def test_it_knows_what_a_search_costs(self, up):
        up.sim.behaviour.credits = 100
        await up.search(max_results=20, search_depth="advanced")
        cost = up.adapter.credits(query(max_results=20, search_depth="advanced"))
        assert up.sim.behaviour.credits == pytest.approx(100 - cost)

    @pytest.mark.parametrize("status", [401, 402, 403, 432])
    async def test_a_proxys_error_page_does_not_blame_the_key(self, kind, status):
        assert (await failure(kind, "<h1>Denied</h1>", status)).outcome is Outcome.OUTAGE


@pytest.mark.parametrize("kind", CHECKED)
class TestUsageChecks:
    async def test_a_check_runs_no_search(self, up):
        up.sim.behaviour.credits = 40
        assert (await up.adapter.check(up.endpoint, up.send)).remaining in (40, None)
        assert (len(up.sim.checks), up.sim.call_count) == (1, 0)

    async def test_a_check_finds_a_rejected_key(self, up):
        up.sim.keys.clear()
        with pytest.raises(ProviderError) as caught:
            await up.adapter.check(up.endpoint, up.send)
        assert caught.value.outcome is Outcome.INVALID

import json

import pytest

from balancer.models import RankingSettings
from bowen.demo.simulators.messages import json_reply
from tests.support.ranking import KEY

pytestmark = pytest.mark.fake_clock

ROWS = [{"title": f"Pots {n}", "url": f"https://clay.example/{n}", "content": "About shelves."} for n in range(10)]
ROWS[8]["content"] = "Raku cracks the glaze."


class Service:
    """A reranking service that prefers the fourth text."""

    status, calls = 200, 0

    async def respond(self, request):
        assert request.headers["authorization"] == f"Bearer {KEY}"
        self.calls += 1
        count = len(json.loads(request.body)["documents"])
        rows = [{"index": at, "relevance_score": float(at == 3)} for at in range(count)]
        return json_reply({"results": rows}, self.status)


async def test_rerank_chooses_among_more_results_than_were_asked_for(world):
    sim = await world.add("tavily")
    sim.behaviour.canned = [json_reply({"results": ROWS})] * 2
    reply = await world.search("raku glaze", max_results=2, rerank=True)
    assert [each.title for each in reply.results] == ["Pots 8", "Pots 0"]
    assert reply.results[0].score == 1 > reply.results[1].score
    assert [each.title for each in (await world.search("raku glaze", max_results=2)).results] == ["Pots 0", "Pots 1"]
    assert [call.json["max_results"] for call in sim.calls] == [10, 2]


async def test_a_services_order_is_cached_and_its_failure_is_not(world):
    (await world.add("tavily")).behaviour.canned = [json_reply({"results": ROWS})] * 2
    service = world.simulators["rank"] = Service()
    await world.change(RankingSettings.objects.get_or_create()[0], ranker="remote", url="http://rank.sim/", key=KEY)
    service.status = 500
    failed = await world.search("pots", rerank=True)
    assert (failed.results[0].title, failed.notes) == (
        "Pots 0",
        ["Ranked by words, without the remote ranker: HTTP 500."],
    )
    service.status = 200
    replies = [await world.search("pots", rerank=True) for _ in range(2)]
    assert [(each.results[0].title, each.cached) for each in replies] == [("Pots 3", False), ("Pots 3", True)]
    assert service.calls == 2


async def test_an_answers_sources_keep_their_order(world):
    await world.add("llm", options={"models": ["m"]})
    reply = await world.search(mode="answer", rerank=True)
    assert "rerank was ignored: an answer cites its sources by number." in reply.notes

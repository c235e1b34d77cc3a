import asyncio
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancer.core.reply import Result, SearchReply
from balancer.ranking.service import RankerConfig, Ranking
from balancer.results import fit_search
from balancer.results.budget import Budget
from mcpapi.tools.search import _text_frame, tool_reply
from providers.relay.text import render

FILLER = " ".join(f"Shelf {number} holds pots that are drying." for number in range(200))


def reply_of(texts, query="kiln"):
    results = [Result(f"T{n}", f"https://clay.example/{n}", text, None, 1.0, ["exa"]) for n, text in enumerate(texts)]
    return SearchReply(id="0" * 36, query=query, providers=["exa"], results=results)


async def fit(reply, max_chars):
    return await fit_search.fit(reply, Budget(max_chars, Ranking(RankerConfig()), 60), _text_frame)


@settings(max_examples=150)
@given(
    pieces=st.lists(st.text('kiln 窑。."\\\n\t\x0c\u2028😀', max_size=12), min_size=1, max_size=5),
    repeats=st.integers(1, 200),
    budget=st.integers(1300, 5000),
)
def test_every_form_of_a_reply_keeps_to_the_budget(pieces, repeats, budget):
    reply = reply_of([piece * repeats for piece in pieces])
    reply = asyncio.run(fit(replace(reply, answer=pieces[0] * repeats, notes=["A note."]), budget))
    shown = tool_reply(reply)
    relayed = render([result.body() for result in reply.results], reply.answer)
    forms = [shown.text, relayed, *(json.dumps(body, ensure_ascii=False) for body in (shown.structured, shown.full))]
    assert max(map(len, forms)) <= budget


async def test_a_reply_that_fits_is_untouched():
    reply = reply_of(["Short.", "Also short."])
    results = reply.results
    reply = await fit(reply, 900)
    assert reply.results is results and not reply.truncated


async def test_titles_and_urls_outlast_any_budget_and_shared_results_are_not_changed():
    reply = reply_of([FILLER] * 3)
    shared = reply.results
    reply = await fit(reply, 1)
    assert [(each.title, each.url, each.snippet) for each in reply.results] == [(e.title, e.url, "") for e in shared]
    assert reply.truncated and shared[0].snippet == FILLER


async def test_an_answer_stays_whole_while_snippets_give_way():
    reply = reply_of([FILLER] * 5)
    reply = await fit(replace(reply, answer=FILLER[:3000]), 5000)
    assert (reply.answer, reply.truncated) == (FILLER[:3000], True)


@pytest.mark.fake_clock
async def test_making_room_for_a_note_does_not_start_the_time_again(monkeypatch):
    async def too_slow(self, texts, ranks, query, room, seconds):
        await asyncio.sleep(seconds)
        return list(texts), ["Late."]

    monkeypatch.setattr(Ranking, "share_out", too_slow)
    await Budget(1000, Ranking(RankerConfig()), 3).share_out(["Kilns"], [0], "kilns", 1000)
    assert asyncio.get_running_loop().time() == pytest.approx(3)

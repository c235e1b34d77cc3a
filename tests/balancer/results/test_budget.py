import asyncio
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancer.core.reply import Result, SearchReply
from balancer.results.budget import fit, share_out
from balancer.results.passages import excerpts
from mcpapi.tools.search import tool_reply
from providers.relay.text import render

FILLER = " ".join(f"Shelf {number} holds pots that are drying." for number in range(200))


def reply_of(texts, query="kiln"):
    results = [Result(f"T{n}", f"https://clay.example/{n}", text, None, 1.0, ["exa"]) for n, text in enumerate(texts)]
    return SearchReply(id="0" * 36, query=query, providers=["exa"], results=results)


def cut(text, query, room):
    return excerpts([text], query)[0].cut(room)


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


async def test_short_texts_leave_their_room_to_long_ones():
    short, long = await share_out(["Brief.", FILLER], [0, 0], "", 1000)
    assert short == "Brief." and 940 < len(long) <= 994


def test_with_no_match_the_opening_is_kept():
    assert cut(FILLER, "volcano", 80) == "Shelf 0 holds pots that are drying. Shelf 1 holds pots that are drying. …"


def test_rare_words_count_most_and_endings_do_not():
    assert "Reduction glazing needs gas." in cut(f"{FILLER} Reduction glazing needs gas. {FILLER}", "pots glazes", 50)


def test_a_heading_brings_the_line_under_it():
    assert "1260 degrees" in cut(
        f"{FILLER}\n\n## Stoneware firing\n\nAbout 1260 degrees.\n\n{FILLER}", "stoneware", 150
    )


def test_passages_stay_in_order_with_gaps_marked():
    kept = cut(f"{FILLER} Raku is quick. {FILLER} Raku cracks the glaze. {FILLER}", "raku glaze", 50)
    assert kept == "… Raku is quick. … Raku cracks the glaze. …"


def test_text_without_sentences_is_cut_around_the_match():
    assert "anagama" in cut("clay " * 500 + "anagama " + "clay " * 500, "anagama", 40)


async def test_an_answer_stays_whole_while_snippets_give_way():
    reply = reply_of([FILLER] * 5)
    reply = await fit(replace(reply, answer=FILLER[:3000]), 5000)
    assert (reply.answer, reply.truncated) == (FILLER[:3000], True)


def test_spare_room_goes_to_what_follows_a_match():
    steps = "Load it. Close it. Light it. Wait a day. Open it."
    assert steps in cut(f"{FILLER}\n## Raku\n{steps} {FILLER}", "raku", 200)


@pytest.mark.parametrize(
    ("query", "filler", "fact"),
    [
        ("--force", FILLER, "Pass --force to overwrite."),
        ("vitamin D", "Vitamin pills are sold here. " * 200, "Vitamin D needs sunlight."),
        ("猫吃啥", "架子上晾着陶罐。" * 300, "小猫爱鱼。"),
    ],
    ids=["flag", "letter", "character"],
)
def test_a_short_or_odd_term_finds_its_sentence(query, filler, fact):
    assert fact in cut(f"{filler} {fact} {filler}", query, 60)

"""The playground's Context button, and its Rerank switch."""

import pytest

from balancer.core.context_reply import ReplyPassage, ReplySource
from bowen.console.playground.marking import marked_pages
from bowen.demo.simulators.messages import json_reply
from tests.support.console import PLAYGROUND, staff
from tests.support.ranking import FILLER

FACT = "The Harwick kiln was first fired in 1847 <script>alert(1)</script>."
PAGE = f"{FILLER}\n\n## History\n\n{FACT}\n\n## Shop\n\n{FILLER}"


def results(*fields):
    rows = [{"title": f"T{n}", "url": f"https://clay.example/{n}", "content": "Pots."} for n in range(len(fields))]
    return json_reply({"results": [row | more for row, more in zip(rows, fields, strict=True)]})


async def test_the_chosen_passage_is_marked_within_its_page_and_stays_text(world):
    tavily = await world.add("tavily")
    tavily.behaviour.canned = [results({"raw_content": FILLER}, {"raw_content": PAGE})] * 2
    asked = {"query": "when was the Harwick kiln first fired", "queries": "Harwick kiln, history", "max_chars": "500"}
    page = await (await staff(world)).post(PLAYGROUND, context="", **asked)
    source = page.tree.css_first(".bw-source")
    assert source.css_first("h2").text() == "[1] T1"
    assert any(FACT in mark.text() for mark in source.css("mark"))
    assert not page.tree.css("#outcome script")
    for summary in source.css("summary"):
        summary.decompose()
    assert source.css_first(".bw-page").text() == PAGE
    assert page.texts("#prompt-text")[0].startswith("[1] T1 https://clay.example/1")
    assert sorted(call.json["query"] for call in tavily.calls) == [asked["queries"], asked["query"]]
    assert [(row.operation, row.door) for row in world.rows()] == [("context", "playground")]


@pytest.mark.parametrize("length", [40, 5000, 2_000_000])
def test_the_pieces_add_up_to_the_page_and_a_huge_one_is_not_sent(length):
    text = "".join(chr(ord("a") + at % 23) for at in range(length))
    spans = [(length - 10, length), (0, 5), (length // 2, length // 2 + 5)]
    passages = [ReplyPassage(text[start:end], "", 1, spans=[(start, end)]) for start, end in spans]
    pieces = marked_pages("abc", [ReplySource(1, "", "", None, (), passages, text)])[0].pieces
    assert [each.text for each in pieces if each.kind == "passage"] == [text[slice(*each)] for each in sorted(spans)]
    assert sum(each.length for each in pieces) == length
    sent = "".join(each.text for each in pieces)
    assert sent == text if length < 100_000 else len(sent) < 2000


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"context": "", "max_chars": "100"}, "at least 500"),
        ({"context": "", "queries": "a\nb\nc\nd\ne"}, "up to 4 lines"),
        ({"queries": "a"}, "Only Context uses this"),
    ],
)
async def test_each_button_has_its_own_bounds(world, fields, complaint):
    tavily = await world.add("tavily")
    assert complaint in (await (await staff(world)).post(PLAYGROUND, query="tides", **fields)).errors
    assert tavily.calls == []


@pytest.mark.parametrize(("switch", "first"), [({}, "T0"), ({"rerank": "on"}, "T2")])
async def test_rerank_puts_the_best_match_first(world, switch, first):
    (await world.add("tavily")).behaviour.canned = [results({}, {}, {"content": "Raku cracks the glaze."})]
    page = await (await staff(world)).post(PLAYGROUND, query="raku glaze", **switch)
    assert page.texts("#results li a")[0] == first


def test_a_passage_is_as_strong_as_its_score_and_padding_has_none():
    text = "Kilns fire pots. Kiln sale. Opening hours."
    spans = {(0, 16): 4, (17, 27): 1, (28, 42): 0}
    passages = [ReplyPassage(text[slice(*span)], "", score, spans=[span]) for span, score in spans.items()]
    [page] = marked_pages("kiln", [ReplySource(1, "", "", None, (), passages, text)])
    assert [each.strength for each in page.pieces if each.kind == "passage"] == [100, 25, 0]


@pytest.mark.parametrize(
    ("query", "text", "bold"),
    [
        ("when was the kiln fired", "The Kilns were firing all night.", ["Kilns", "firing"]),
        ("什么是潮汐", "海洋的潮汐由月球引起。", ["潮汐"]),
    ],
)
def test_the_querys_words_stand_out_in_a_passage(query, text, bold):
    passage = ReplyPassage(text, "", 1, spans=[(0, len(text))])
    [page] = marked_pages(query, [ReplySource(1, "", "", None, (), [passage], text)])
    assert [run for piece in page.pieces for run, is_asked in piece.words if is_asked] == bold

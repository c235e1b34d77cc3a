import pytest

from balancer.backoffice.compare.judging import Delivered, evidence_shares, finds, holds_any
from balancer.ranking.service import SourceText
from tests.support.ranking import LEXICAL

QUESTION, FACT = "when was the Harwick kiln first fired", "The Harwick kiln was first fired in 1847, by its builder."


@pytest.mark.parametrize(
    ("answer", "held"),
    [
        ("HARWICK  kiln", True),
        ("１８４７", True),
        ("184", False),
        ("kiln Harwick", False),
        ("钱塘江", True),
        ("the Harwick kiln was first fired in 1847, by a potter", True),
        ("the Harwick kiln was pulled down in 1901, by a potter", False),
    ],
)
def test_an_answer_is_matched_by_its_words(answer, held):
    assert holds_any([FACT, "看钱塘江大潮"], [answer]) is held


@pytest.mark.parametrize(
    ("wanted", "found"),
    [("https://clay.example/kilns", True), ("https://clay.example", True), ("https://clay.example/kiln", False)],
)
def test_a_url_is_found_in_any_spelling_and_a_site_by_any_page(wanted, found):
    assert finds(["http://www.clay.example/kilns/?utm_source=x#top"], wanted) is found


def delivered(url, text):
    return Delivered([SourceText(url, "Kilns", text)], [text])


async def test_a_best_passage_counts_for_all_who_gave_it_from_any_address():
    given = [delivered("https://a.example/", FACT), delivered("https://mirror.example/", FACT)]
    given.append(delivered("https://a.example/", "Subscribe to read on."))
    assert await evidence_shares(LEXICAL, QUESTION, given) == [1, 1, 0]


async def test_there_are_no_shares_when_no_page_answers():
    given = [delivered("https://a.example/", "Shelves hold pots."), Delivered([], [])]
    assert await evidence_shares(LEXICAL, QUESTION, given) is None

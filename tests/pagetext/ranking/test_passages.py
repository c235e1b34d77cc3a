from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagetext.ranking.packing import heading_of
from pagetext.ranking.passages import MAX_PASSAGES, split

PIECES = [
    "Word ",
    "End. ",
    "窑。",
    "\n",
    "\n\n",
    "\r\n",
    " " * 30,
    "a" * 90,
    "\n# A\n",
    "\n### B\n",
    "\n```\n",
    "\n---\n",
]
PIECES += ["\n| a | b |\n|---|---|", "\n| 1 | 2 |", "\n- item ", "\n[Page 2]\n", "\n===\n", "\u2028"]


def parts(text, longest=1200):
    return [text[each.start : each.end] for each in split(text, longest)]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(1, 500))
def test_passages_and_their_labels_cover_the_text_once(text, longest):
    passages = split(text, longest)
    spans = sorted({each[:2] for each in passages} | {label[1:] for each in passages for label in each.labels})

    assert all(left[1] <= right[0] for left, right in pairwise(spans))
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())


def test_an_abbreviation_or_an_initial_ends_no_sentence():
    first = "The kiln that Dr. Leach and S. Hamada built in St. Ives, e.g. for raku, was the first."
    assert parts(f"{first} It burnt wood.", 100) == [first, "It burnt wood."]


def test_a_short_table_list_or_piece_of_code_stays_whole():
    blocks = ["| a | b |\n|---|---|\n| One. | Two. |", "- One. Two.\n- Three.", "```py\n# A\n\nx = 1. \n```"]
    assert parts("\n\nText.\n\n".join(blocks))[::2] == blocks


def test_long_code_is_cut_between_its_functions():
    functions = [f"def fire_{n}():\n" + "    heat += 1\n" * 20 + "    return heat" for n in range(9)]
    assert parts("```python\n" + "\n\n".join(functions) + "\n```") == functions


def test_a_long_list_is_cut_between_its_items():
    items = [f"- Step {n} takes an hour, and then the kiln must rest. Do not open it.\n  Really." for n in range(20)]
    assert parts("\n".join(items)) == items


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("# Kilns\n\n## **Wood** [¶](#wood)\n\nAsh.", "Wood"),
        ("Kilns\n=====\n\nAsh.", "Kilns"),
        ("[Page 7]\nAsh.", "Page 7"),
        ("# Kilns\n\n```sh\n# a comment\n```\n\nAsh.", "Kilns"),
        ("Ash.", ""),
    ],
)
def test_a_passage_knows_its_heading(text, heading):
    assert heading_of(text, split(text)[-1]) == heading


@pytest.mark.parametrize("piece", ["A. ", "a\n\n", "# a\n", "- a\n", "。", "|\n"])
def test_the_number_of_passages_is_bounded(piece):
    assert len(split(piece * 300_000)) < 2 * MAX_PASSAGES

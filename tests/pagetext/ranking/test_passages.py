from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pagetext.document import parse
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
    return [text[each.start : each.end] for each in split(parse(text), longest)]


@settings(max_examples=400)
@example("Word \n```\n\u2028", 1)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(1, 500))
def test_passages_and_what_they_need_cover_the_blocks_once(text, longest):
    document = parse(text)
    spans = sorted({each[:2] for passage in split(document, longest) for each in (passage, *passage.needs)})
    blocks = sorted(block[1:3] for section in document.sections for block in section.blocks)

    def words(spans):
        return "".join("".join(text[start:end] for start, end in spans).split())

    assert all(left[1] <= right[0] for left, right in pairwise(spans))
    assert words(spans) == words(blocks) or document.fence  # whose fences are in no block


def test_an_abbreviation_or_an_initial_ends_no_sentence():
    first = "The kiln that Dr. Leach and S. Hamada built in St. Ives, e.g. for raku, was the first."
    assert parts(f"{first} It burnt wood.", 100) == [first, "It burnt wood."]


def test_a_short_table_list_or_piece_of_code_stays_whole():
    blocks = ["| a | b |\n|---|---|\n| One. | Two. |", "- One. Two.\n- Three.", "```py\n# A\n\nx = 1. \n```"]
    assert parts("\n\n## Next\n\n".join(blocks)) == blocks


def test_long_code_is_cut_between_its_functions():
    functions = [f"def fire_{n}():\n" + "    heat += 1\n" * 20 + "    return heat" for n in range(9)]
    assert parts("# Kilns\n\n```python\n" + "\n\n".join(functions) + "\n```") == functions


def test_a_long_list_is_cut_between_its_items():
    items = [f"- Step {n} takes an hour, and then the kiln must rest. Do not open it.\n  Really." for n in range(20)]
    assert parts("\n".join(items)) == items


def test_a_lead_in_stays_with_its_code():
    example = "Then fire it, with the door of the kiln closed and the chimney open:\n\n```\nfire\n```"
    assert parts(f"Load the kiln with care, from the bottom shelf up. {example}")[1] == example


@pytest.mark.parametrize("piece", ["A. ", "a\n\n", "# a\n", "- a\n", "。", "|\n"])
def test_the_number_of_passages_is_bounded(piece):
    assert len(split(parse(piece * 150_000))) < 2 * MAX_PASSAGES

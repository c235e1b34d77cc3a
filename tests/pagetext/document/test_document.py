import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagetext.document import find_section, markdown, outline, parse, section_text
from pagetext.document.syntax import fenced, heading, without_data_images

MANUAL = """Read this first.

# Kilns {#kilns}

## Firing {#firing #heat}

Héat it slowly:

```sh
# not a heading
fire --cone 6
```

### `fire(cone, *, hold=0)` {#kiln.fire}

Fires the kiln.

## Firing (continued)

1. Load it.
2. Close it.
   ```
   latch
   ```

## Cooling

| Cone | Hours |
| --- | --- |
| 6 | 12 |

### Notes

## Glazes

### Notes
"""
SOURCE = '''import os

# Fires it.
@timed
def fire(
    cone,
):
    text = """
def not_one():
"""

    return cone


class Kiln:
    size = 2

    def cool(self):
        pass

LIMIT = 3'''


def own_blocks(document, title):
    section = next(each for each in document.sections if each.title == title)
    return [(block.kind, document.text[block.start : block.end]) for block in section.blocks]


def test_the_outline_names_each_section_once():
    assert [entry[:3] for entry in outline(parse(MANUAL))] == [
        ("Kilns", 1, "kilns"),
        ("Firing", 2, "firing"),
        ("fire(cone, *, hold=0)", 3, "kiln.fire"),
        ("Cooling", 2, "cooling"),
        ("Notes", 3, "notes"),
        ("Glazes", 2, "glazes"),
        ("Notes", 3, "notes-1"),
    ]


def test_text_after_a_definition_goes_back_to_its_section():
    document = parse(MANUAL)
    assert [kind for kind, _ in own_blocks(document, "Firing")] == ["prose", "code", "steps"]
    assert own_blocks(document, "fire(cone, *, hold=0)") == [("prose", "Fires the kiln.")]


def test_blocks_are_exact_after_characters_of_several_bytes():
    assert own_blocks(parse(MANUAL), "Firing")[1] == ("code", "```sh\n# not a heading\nfire --cone 6\n```")


@pytest.mark.parametrize(
    ("wanted", "opening"),
    [
        ("kiln.fire", "### `fire("),
        ("#heat", "## Firing {"),
        ("kiln%2Efire", "### `fire("),
        ("COOLING", "## Cooling"),
        ("fire", "### `fire("),
        ("notes-1", "### Notes"),
    ],
)
def test_a_section_is_found_by_name_fragment_or_words(wanted, opening):
    document = parse(MANUAL)
    assert section_text(document, find_section(document, wanted)).startswith(opening)


def test_words_may_name_a_section_by_its_parent():
    assert find_section(parse(MANUAL), "Glazes > Notes").parent.title == "Glazes"


def test_a_fragment_is_not_matched_to_a_part_of_a_heading():
    assert find_section(parse(MANUAL), "hold", by_words=False) is None


def test_a_section_ends_before_the_next_of_its_level():
    document = parse(MANUAL)
    assert section_text(document, find_section(document, "cooling")).endswith("| 6 | 12 |\n\n### Notes")


@pytest.mark.parametrize(
    ("line", "title", "fragments"),
    [
        ('## Cones[¶](https://clay.example/a#cones "Link to this heading")', "Cones", ("cones",)),
        ("## [\u200b](#cones) **Cones** in C#", "Cones in C#", ("cones",)),
        ("## [Cones](https://clay.example/) ##", "Cones", ()),
        ("Cones\n=====", "Cones", ()),
        ("[Page 3]\nText", "Page 3", ()),
        (heading(9, "`__init__(*a, **b)`", ["a b}", "é"]), "__init__(*a, **b)", ("a b}", "é")),
    ],
)
def test_a_heading_gives_its_title_and_fragments(line, title, fragments):
    section = parse(line).sections[1]
    assert (section.title, section.fragments) == (title, fragments)


def test_a_source_file_has_a_section_for_each_definition():
    document = parse(fenced(SOURCE, "python"))
    assert [entry.title for entry in outline(document)] == ["fire", "Kiln", "Kiln.cool"]
    whole = SOURCE[SOURCE.index("# Fires") : SOURCE.index("\n\n\nclass")]
    assert section_text(document, find_section(document, "fire")) == f"```python\n{whole}\n```"


def test_a_data_image_leaves_its_alt_text_except_in_code():
    image = "![A kiln](data:image/png;base64,AAAA)"
    assert without_data_images(f"See {image}.\n\n```\n{image}\n```") == f"See A kiln.\n\n```\n{image}\n```"


def test_past_the_limit_of_blocks_the_rest_is_prose(monkeypatch):
    monkeypatch.setattr(markdown, "MAX_BLOCKS", 1)
    assert own_blocks(parse("# A\n\nb\n\n# C\n\nd"), "A") == [("prose", "b"), ("prose", "\n\n# C\n\nd")]


PIECES = ["# ", "## ", "\n", "\n\n", "\r\n", "```", "- ", "1. ", "> ", "    ", "|a|b|\n|-|-|\n", "字", "\ud800", "word"]


@pytest.mark.parametrize(
    ("after", "kinds", "titles"),
    [
        ("Glazes\n------\n\nThey melt.", ["prose"], ["Glazes"]),
        ("Cone | Heat\n--- | ---\n6 | 1222", ["prose", "table"], []),
        ("1. Load it.\n\nWait.\n\nOpen it.\n\n", ["prose", "steps", "prose"], []),
        ("Steps\r- Load it.\n\nWait.\n\n", ["prose", "list", "prose"], []),
        ("```\n\nfire\n\ncool\n\n```\n\nWait.", ["prose", "code", "prose"], []),
    ],
)
def test_a_run_of_paragraphs_ends_where_another_kind_of_block_starts(after, kinds, titles):
    root, *sections = parse(f"Clay dries.\n\nIt is fired.\n\nIt cools.\n\n{after}").sections
    assert ([block.kind for block in root.blocks], [each.title for each in sections]) == (kinds, titles)


@given(st.lists(st.sampled_from([*PIECES, "def f():", "\t", "[a]: b", "<div>", "\0"]), max_size=30).map("".join))
def test_blocks_never_overlap_and_stay_inside_their_section(text):
    sections = parse(text).sections
    spans = sorted((block.start, block.end) for section in sections for block in section.blocks)
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(spans))
    assert all(each.start <= block.start < block.end <= each.end for each in sections for block in each.blocks)

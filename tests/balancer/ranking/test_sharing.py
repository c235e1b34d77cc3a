import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancer.ranking.service import NO_MATCH, NOT_RANKED, size
from tests.support.ranking import FILLER, LEXICAL, cut, cut_now

PIECES = ["kiln ", "Glaze. ", "窑。", "\n", " " * 90, "a" * 150, '"', "\u2028", "ﬃ", "\u0301", "1", "\x01"]
MARKUP = ["\n\n## Kiln\n\n", "\n```\n", "\n| a | b |\n|---|---|", "\n| kiln | 2 |", "\n- item ", "\n[Page 2]\n", "\n\n"]
texts = st.lists(st.sampled_from(PIECES + MARKUP), max_size=40).map("".join)
BOOK = "\n\n".join(
    f"## Chapter {n}\n\n{FILLER[:700]}" + (" The anagama burns for nine days." if n == 40 else "") for n in range(60)
)


@settings(max_examples=300)
@given(texts, texts, st.integers(0, 600))
def test_a_cut_fits_its_room_and_invents_nothing(text, query, room):
    kept = cut_now(text, query, room)

    assert size(kept) <= room
    lines = re.split(r"…|\n", kept)
    headings = [" ".join(line.split()) for line in text.replace("[Page 2]", "Page 2").split("\n")]
    assert all(line.strip() in text or any(line.lstrip("# ") in each for each in headings) for line in lines)


@settings(max_examples=300)
@given(texts, st.sampled_from(["kiln", "glaze", "", "volcano"]), st.integers(0, 600), st.integers(0, 300))
def test_two_gap_marks_never_stand_together_even_after_a_second_cut(text, query, first, second):
    assert not re.search(r"…\s*…", cut_now(cut_now(text, query, first), query, second))


async def test_a_writers_ellipsis_gets_no_mark_after_it():
    assert await cut(f"{FILLER}\n\nRaku is quick…\n\n{FILLER}", "raku", 25) == "… Raku is quick…"


async def test_short_texts_leave_their_room_to_long_ones():
    (short, long), notes = await LEXICAL.share_out(["Brief.", FILLER], [0, 0], "", 1000, 60)
    assert short == "Brief." and 940 < len(long) <= 994 and not notes


async def test_with_too_little_room_the_lowest_rank_and_then_the_best_match_has_it():
    given = [FILLER[:900], f"{FILLER[:400]} Raku is quick. {FILLER[:400]}", "Raku. " * 100]
    kept, _ = await LEXICAL.share_out(given, [0, 0, 1], "raku", 250, 60)
    assert kept[0] == kept[2] == "" and "Raku is quick." in kept[1]


async def test_with_no_match_the_opening_is_kept_and_a_note_says_so():
    assert await LEXICAL.share_out([FILLER], [0], "volcano", 80, 60) == (
        ["Shelf 0 holds pots that are drying. Shelf 1 holds pots that are drying. …"],
        [NO_MATCH],
    )


async def test_rare_words_count_most_and_endings_do_not():
    text = f"{FILLER} Reduction glazing needs gas. {FILLER}"
    assert "Reduction glazing needs gas." in await cut(text, "pots glazes", 50)


async def test_a_heading_brings_the_line_under_it():
    text = f"{FILLER}\n\n## Stoneware firing\n\nAbout 1260 degrees.\n\n{FILLER}"
    assert "1260 degrees" in await cut(text, "stoneware", 150)


@pytest.mark.parametrize("room", [150, 400, 2000])
async def test_a_passage_stands_under_its_own_heading(room):
    kept = await cut(BOOK, "anagama", room)
    assert re.findall(r"^## Chapter (\d+)$", kept[: kept.index("anagama")], re.MULTILINE)[-1] == "40"
    assert not re.search(r"## Chapter \d+\s*…?\s*(##|$)", kept)  # and no heading stands over nothing


async def test_passages_stay_in_order_with_gaps_marked():
    kept = await cut(f"{FILLER} Raku is quick. {FILLER} Raku cracks the glaze. {FILLER}", "raku glaze", 50)
    assert kept == "… Raku is quick. … Raku cracks the glaze. …"


async def test_text_without_sentences_is_cut_around_the_match():
    assert "anagama" in await cut("clay " * 500 + "anagama " + "clay " * 500, "anagama", 40)


async def test_spare_room_goes_to_what_follows_a_match():
    steps = "Load it. Close it. Light it. Wait a day. Open it."
    assert steps in await cut(f"{FILLER}\n## Raku\n{steps} {FILLER}", "raku", 200)
    assert steps in await cut(f"{FILLER} Now for raku. {steps} {FILLER}", "raku", 200)


async def test_a_row_keeps_its_tables_header_through_two_cuts():
    table = "| Cone | Degrees |\n|---|---|\n" + "\n".join(f"| c{n} | {1000 + n} |" for n in range(300))
    kept = await cut(await cut(table, "c250", 900), "c250", 200)
    assert kept.startswith("| Cone | Degrees |\n|---|---|\n…\n|") and "| c250 | 1250 |" in kept


@pytest.mark.parametrize(
    ("query", "filler", "fact"),
    [
        ("--force", FILLER, "Pass --force to overwrite."),
        ("vitamin D", "Vitamin pills are sold here. " * 200, "Vitamin D needs sunlight."),
        ("猫吃啥", "架子上晾着陶罐。" * 300, "小猫爱鱼。"),
    ],
    ids=["flag", "letter", "character"],
)
async def test_a_short_or_odd_term_finds_its_sentence(query, filler, fact):
    assert fact in await cut(f"{filler} {fact} {filler}", query, 60)


async def test_with_no_time_for_long_texts_their_openings_are_kept():
    kept, notes = await LEXICAL.share_out([BOOK, BOOK], [0, 0], "anagama", 1000, 0)
    assert notes == [NOT_RANKED] and sum(map(size, kept)) <= 1000
    assert all(each.startswith("## Chapter 0\n\nShelf 0") for each in kept)


async def test_texts_that_go_to_different_workers_each_keep_their_match():
    given = [f"{FILLER * 90} The anagama burns for {n} days. {FILLER}" for n in range(3)]
    kept, notes = await LEXICAL.share_out(given, [0, 0, 0], "anagama", 900, 120)
    assert not notes and all(f"burns for {n} days" in each for n, each in enumerate(kept))

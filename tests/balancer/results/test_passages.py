from hypothesis import given
from hypothesis import strategies as st

from balancer.results.passages import excerpts, size

PIECES = ["kiln ", "Glaze. ", "窑。", "\n", " " * 90, "a" * 150, '"', "\u2028", "ﬃ", "\u0301", "1", "\x01"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(texts, texts, st.integers(0, 600))
def test_a_cut_fits_its_room_and_invents_nothing(text, query, room):
    kept = excerpts([text], query)[0].cut(room)

    assert size(kept) <= room
    assert all(part.strip() in text for part in kept.split("…"))

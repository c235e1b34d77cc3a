"""How a model's scores reach the passages."""

from pagetext.ranking.candidates import shortlist
from pagetext.ranking.terms import parse
from pagetext.ranking.windows import rescored, windows


def test_a_passage_that_the_model_did_not_read_goes_with_its_section():
    body = " ".join(f"The kiln holds the pots of shelf {n} until they are cold." for n in range(20))
    page = f"## North\n\n{body}\n\n## South\n\n{body}"
    lists = shortlist([page], [""], [parse("kiln", [page])], 1000, 10_000, [1])
    read = windows(lists, [""], 0, 32, 100)
    [scored] = rescored(lists, 0, read, [float(each.text.startswith("South")) for each in read])
    north, south = (each.scores[0] for each in scored if "shelf 19" in each.parts[0].text)
    assert not any("shelf 19" in each.text for each in read) and south > 1.5 * north

import asyncio

import pytest

from balancer.core.log_writer import STDERR
from providers.errors import Outcome, ProviderError
from providers.exchange import Reply
from tests.support.ranking import FILLER, KEY, LEXICAL, documents, remote, service_that_prefers

TEXTS = ["A kiln is hot.", "The oven reaches 1260 degrees.", "Shelves."]


async def test_the_service_is_asked_in_coheres_form_and_decides():
    calls = []
    ranking = remote(service_that_prefers("oven", calls))

    assert await ranking.order("how hot does it get", TEXTS[::-1], 5) == ([1, 2, 0], [])
    [call] = calls
    assert (call.method, call.url) == ("POST", "https://rank.example/v2/rerank")
    assert call.headers == {"authorization": f"Bearer {KEY}"}
    assert call.json == {"model": "rerank-small", "query": "how hot does it get", "documents": TEXTS[::-1], "top_n": 3}
    assert KEY not in repr(ranking.config)


async def test_evidence_and_cuts_follow_the_service():
    kilns = [f"The kiln in shed {n} was built by a potter from the next village, long ago." for n in range(12)]
    kilns[9] = "The kiln in the yard reaches 1260 degrees, which is as much as stoneware can bear."
    page, ranking = f"{' '.join(kilns)} {FILLER}", remote(service_that_prefers("1260"))

    found = await ranking.evidence(["kiln"], documents(page), 130, 60)
    assert (found.ranker, found.notes) == ("remote", ()) and "1260" in found.text
    assert "1260" not in (await LEXICAL.evidence(["kiln"], documents(page), 130, 60)).text
    assert "1260" in (await ranking.share_out([page], [0], "kiln", 100, 60))[0][0]
    assert "1260" not in (await LEXICAL.share_out([page], [0], "kiln", 100, 60))[0][0]


async def test_snippets_are_cut_without_the_service():
    calls = []
    await remote(service_that_prefers("x", calls)).share_out([FILLER[:500]] * 20, [0] * 20, "pots", 4000, 60)
    assert not calls


def rows(*pairs):
    listed = ", ".join(f'{{"index": {index}, "relevance_score": {score}}}' for index, score in pairs)
    return Reply(200, f'{{"results": [{listed}]}}'.encode())


@pytest.mark.fake_clock
@pytest.mark.parametrize(
    ("outcome", "cause"),
    [
        (Reply(401, f"bad key {KEY} for private words".encode()), "HTTP 401"),
        (
            Reply(500, b'{"error": {"message": "input is too large. increase the physical batch size"}}'),
            "--ubatch-size",
        ),
        (Reply(200, b"<html>"), "not JSON"),
        (Reply(200, b"[]"), "one score"),
        (Reply(200, b'{"results": [1, 2, 3]}'), "one score"),
        (rows((0, 1), (1, 2)), "one score"),
        (rows((0, 1), (1, 2), (1, 3)), "one score"),
        (rows((0, 1), (1, 2), (7, 3)), "one score"),
        (rows((0, 1), (1, 2), (2, "NaN")), "one score"),
        (rows((0, 1), (1, 2), (2, '"3"')), "one score"),
        (rows((0, 1), (1, 2), (2, "9" * 400)), "one score"),
        (ProviderError(Outcome.OUTAGE, "cannot connect"), "cannot connect"),
        (RuntimeError(f"{KEY} private words"), "it failed"),
        (None, "in time"),
    ],
)
async def test_on_any_failure_the_lexical_order_stands_with_a_note(outcome, cause, capfd):
    async def send(call):
        if isinstance(outcome, Exception):
            raise outcome
        return outcome or await asyncio.sleep(3600)

    query, pages = "private words kiln", documents(*TEXTS)
    order, [note] = await remote(send).order(query, TEXTS, 30)
    found = await remote(send).evidence([query], pages, 500, 30)

    assert order == (await LEXICAL.order(query, TEXTS, 30))[0]
    assert (found.text, found.ranker) == ((await LEXICAL.evidence([query], pages, 500, 30)).text, "lexical")
    assert found.notes[0] == note and cause in note
    STDERR.wait_until_written()
    shown = note + "".join(capfd.readouterr())
    assert KEY not in shown and "private" not in shown


@pytest.mark.fake_clock
@pytest.mark.parametrize(("timeout", "seconds"), [(2, 30), (30, 2)])
async def test_the_shorter_of_the_timeout_and_the_deadline_holds(timeout, seconds):
    clock = asyncio.get_running_loop().time
    started = clock()
    await remote(lambda call: asyncio.sleep(3600), timeout).evidence(["kiln", "oven"], documents(*TEXTS), 500, seconds)
    assert 1.5 < clock() - started <= 2

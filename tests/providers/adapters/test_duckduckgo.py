import pytest

from providers.errors import Outcome
from tests.providers.adapters.harness import failure, parsed, sent


@pytest.mark.parametrize(
    ("fields", "region"),
    [
        ({}, "wt-wt"),
        ({"country": "GB"}, "uk-en"),
        ({"language": "zh-tw"}, "tw-tzh"),
        ({"language": "ja"}, "jp-jp"),
        ({"country": "SA"}, "xa-ar"),
        ({"country": "SI"}, "sl-sl"),
        ({"country": "SL"}, "wt-wt"),
        ({"country": "US", "language": "es"}, "us-es"),
    ],
)
async def test_regions(fields, region):
    assert (await sent("duckduckgo", **fields))[0].form["kl"] == region


async def test_a_bang_is_quoted():
    assert (await sent("duckduckgo", "css !important"))[0].query == 'css "!important"'


async def test_links_are_unwrapped_once_and_adverts_dropped():
    links = [
        "https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad",
        "https%3A%2F%2Fclay.example%2Fa",
        "https://b.example/c++%2520",
    ]
    page = "".join(f'<div class="web-result"><a class="result__a" href="/l/?uddg={link}">T</a></div>' for link in links)
    assert [hit.url for hit in (await parsed("duckduckgo", page)).hits] == [
        "https://clay.example/a",
        "https://b.example/c++%20",
    ]


@pytest.mark.parametrize("status", [200, 202, 503])
async def test_a_challenge_is_a_block_at_any_status(status):
    error = await failure("duckduckgo", '<form id="challenge-form"></form>', status)
    assert (error.outcome, error.retry_after) == (Outcome.BLOCKED, 600)


async def test_a_page_nested_without_end_is_an_outage():
    error = await failure("duckduckgo", "<div>" * 5000)
    assert (error.outcome, "nested" in error.message) == (Outcome.OUTAGE, True)


async def test_it_is_sent_the_headers_of_a_submitted_form():
    headers = (await sent("duckduckgo"))[0].headers
    assert (headers["sec-fetch-mode"], headers["sec-fetch-site"]) == ("navigate", "same-origin")


async def test_an_opening_backslash_does_not_lead_to_another_site():
    call, found = await sent("duckduckgo", r"\frac or \over")
    assert call.query == r'"\frac" or \over'
    assert found.hits


async def test_a_file_type_that_it_does_not_know_is_a_plain_word():
    call, found = await sent("duckduckgo", filetypes=("csv",))
    assert call.query == "kiln glaze csv"
    assert "filetype" in found.notes[0]

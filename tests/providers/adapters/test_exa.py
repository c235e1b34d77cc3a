import pytest

from bowen.demo.simulators import SIMULATORS
from providers.reading import Reading
from providers.registry import ADAPTERS
from providers.values import Endpoint
from tests.providers.adapters.harness import failure, sent
from tests.support.wire import sender


async def test_dialect():
    call, found = await sent("exa", time_range="week", include_domains=("a.example",), exclude_domains=("b.example",))
    assert call.json["startPublishedDate"] == "2026-03-13T00:00:00.000Z"
    assert call.json["includeDomains"] == ["a.example"]
    assert "exclude_domains" in found.notes[0]
    assert found.cost == 0.007


@pytest.mark.parametrize(
    ("status", "tag", "outcome", "key_only"),
    [
        (402, "API_KEY_BUDGET_EXCEEDED", "spent", True),
        (402, "TEAM_BUDGET_EXCEEDED", "spent", False),
        (402, "X402_PAYMENT_REQUIRED", "outage", False),
        (403, "PROHIBITED_CONTENT", "refused", False),
        (403, "TEAM_BLOCKED", "invalid", False),
    ],
)
async def test_errors(status, tag, outcome, key_only):
    error = await failure("exa", {"error": "No", "tag": tag}, status)
    assert (error.outcome, error.key_only) == (outcome, key_only)


async def test_a_long_deadline_is_cut_to_the_longest_crawl_that_it_takes():
    sim, reading = SIMULATORS["exa"](), Reading("extract", ("https://clay.example/",), seconds=300)
    send = sender(sim)
    assert (await ADAPTERS["exa"].read(reading, Endpoint("http://up.sim", sim.new_key()), send)).pages
    assert sim.calls[0].json["livecrawlTimeout"] == 90_000


async def test_a_path_narrows_only_its_own_host():
    call, _ = await sent("exa", include_domains=("a.example", "b.example"), include_paths=("a.example/docs",))
    assert call.json["includeDomains"] == ["b.example", "a.example/docs"]


async def test_excluded_paths_are_lost_with_their_list():
    call, found = await sent("exa", include_domains=("a.example",), exclude_paths=("a.example/old",))
    assert "excludeDomains" not in call.json
    assert found.notes == [
        "Exa could not apply an excluded site's path: it takes only one list of domains. "
        "Its results were filtered instead."
    ]


@pytest.mark.parametrize(("text", "asked"), [("kiln", "kiln pdf"), ("kiln PDF", "kiln PDF")])
async def test_a_file_type_becomes_a_plain_word(text, asked):
    call, found = await sent("exa", text, filetypes=("pdf",))
    assert (call.query, found.notes) == (asked, ["Exa could not apply filetype. Its results were filtered instead."])

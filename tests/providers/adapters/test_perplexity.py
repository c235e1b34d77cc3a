import pytest

from tests.providers.adapters.harness import DATES, failure, sent


async def test_dialect():
    call, _ = await sent("perplexity", **DATES, exclude_domains=("ads.example",), language="zh-tw")
    assert call.json["search_after_date_filter"] == "03/02/2026"
    assert (call.json["search_domain_filter"], call.json["search_language_filter"]) == (
        ["-ads.example"],
        ["zh"],
    )


async def test_too_many_domains_are_noted():
    call, found = await sent("perplexity", include_domains=tuple(f"{n}.example" for n in range(21)))
    assert "search_domain_filter" not in call.json
    assert "include_domains" in found.notes[0]


@pytest.mark.parametrize(("kind", "outcome"), [("insufficient_quota", "spent"), ("invalid_api_key", "invalid")])
async def test_a_401_is_read_by_its_body(kind, outcome):
    assert (await failure("perplexity", {"error": {"type": kind, "code": 401}}, 401)).outcome == outcome

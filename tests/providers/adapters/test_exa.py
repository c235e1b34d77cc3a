import pytest

from tests.providers.adapters.harness import failure, sent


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

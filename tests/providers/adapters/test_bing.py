import pytest

from tests.providers.adapters.harness import failure, sent


async def test_a_year_goes_as_dates():
    assert (await sent("bing", time_range="year"))[0].params["freshness"] == "2025-03-19..2026-03-20"


@pytest.mark.parametrize(
    ("status", "code", "outcome"),
    [
        (403, "InsufficientAuthorization", "invalid"),
        (403, "RateLimitExceeded", "spent"),
        (410, "Gone", "retired"),
    ],
)
async def test_errors(status, code, outcome):
    assert (await failure("bing", {"errors": [{"code": code}]}, status)).outcome == outcome


async def test_a_country_alone_goes_with_the_header_that_it_needs():
    call, _ = await sent("bing", country="DE")
    assert (call.params["cc"], call.headers["accept-language"]) == ("DE", "en")

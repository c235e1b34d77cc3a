import pytest

from tests.providers.adapters.harness import failure, sent


async def test_dialect():
    call, found = await sent("serper", topic="news", time_range="week", country="DE", max_results=15)
    assert (call.path, call.json) == ("/news", {"q": "kiln glaze", "num": 10, "tbs": "qdr:w", "gl": "de"})
    assert "max_results" in found.notes[0]


@pytest.mark.parametrize(
    ("status", "message", "outcome"),
    [
        (400, "Not enough credits", "spent"),
        (400, "Query pattern not allowed", "refused"),
        (403, "No", "invalid"),
    ],
)
async def test_errors(status, message, outcome):
    assert (await failure("serper", {"message": message}, status)).outcome == outcome

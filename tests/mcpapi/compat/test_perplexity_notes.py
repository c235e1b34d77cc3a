import pytest


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"search_language_filter": ["de", "fr"]}, "search_language_filter"),
        ({"search_recency_filter": "hour"}, "search_recency_filter"),
        ({"last_updated_after_filter": "3/1/2026"}, "last_updated_after_filter"),
        ({"search_language_filter": ["de"]}, "language"),  # which Exa lacks
    ],
)
async def test_a_filter_that_was_not_applied_as_given_is_named(world, fields, named):
    await world.add("exa")
    reply = await world.http.post("/compat/perplexity/search", json={"query": "tides", **fields})
    assert named in " ".join(reply.json()["notes"])

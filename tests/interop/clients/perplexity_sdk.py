"""Searches with the `perplexityai` SDK, which is told to hold every reply to its own models."""

import asyncio
import json
import sys

import perplexity

given = json.load(sys.stdin)
query = given["query"]


def searcher(name, kind=perplexity.Perplexity):
    key = given["tokens"].get(name, name)
    return kind(api_key=key, base_url=given["url"], max_retries=0, _strict_response_validation=True).search


def failure(name, **options):
    try:
        return searcher(name).create(query="tides", **options).to_dict()
    except perplexity.APIStatusError as error:
        return type(error).__name__


seen = {
    "one": searcher("app").create(query=query, max_results=3, search_domain_filter=["docs.example"]).to_dict(),
    "several": asyncio.run(searcher("app", perplexity.AsyncPerplexity).create(query=["kilns", "glazes"])).to_dict(),
    "failures": [failure("app", country="Atlantis"), failure("wrong"), failure("spent"), failure("unlucky")],
}
print(json.dumps(seen))

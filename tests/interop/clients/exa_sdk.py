"""Searches, reads and asks with `exa-py`."""

import asyncio
import json
import sys

from exa_py import AsyncExa, Exa

given = json.load(sys.stdin)
query, site = given["query"], given["site"]


def client(name, kind=Exa):
    return kind(given["tokens"].get(name, name), base_url=given["url"])


def failure(call):
    try:
        return repr(call())
    except ValueError as error:
        return str(error)


app = client("app")
seen = {
    "search": app.search(query, num_results=3, contents={"text": {"max_characters": 100}, "highlights": True}),
    "async": asyncio.run(client("app", AsyncExa).search(query, contents=False)),
    "contents": app.get_contents([f"{site}/neap", f"{site}/gone"], highlights={"query": "neap tides"}),
    "answer": app.answer(query, text=True),
    "stream": list(app.stream_answer(f"{query} streamed")),
    "failures": [
        failure(lambda: app.get_contents(site, summary=True)),
        failure(lambda: client("wrong").search("tides")),
        failure(lambda: list(client("cut").stream_answer(query))),
    ],
}
print(json.dumps(seen, default=vars))

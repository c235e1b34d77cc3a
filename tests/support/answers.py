"""A search that finds one fact, and ways to ask for an answer."""

import json

from bowen.demo.simulators.messages import json_reply
from tests.support.ranking import FILLER

QUESTION = "when was the Harwick kiln first fired"
FACT = "The Harwick kiln was first fired in 1847"
PAGE = "https://clay.example/harwick"


def found(text=f"{FACT}.", url=PAGE):
    """Tavily's reply, with one page."""
    return json_reply({"results": [{"title": "Kilns", "url": url, "content": "Pots.", "raw_content": text}]})


def nothing_apt():
    return found(FILLER)


async def add_search(world, reply=None, **fields):
    tavily = await world.add("tavily", **fields)
    tavily.behaviour.canned = [reply or found()] * 10
    return tavily


async def ask(world, status=200, headers=None, **fields):
    response = await world.http.post("/api/v1/answer", json={"query": QUESTION, **fields}, headers=headers)
    assert response.status_code == status, response.text
    return response.json()


async def streamed(world, headers=None, **fields):
    """Each event's name and data."""
    body = {"query": QUESTION, "stream": True, **fields}
    response = await world.http.post("/api/v1/answer", json=body, headers=headers)
    assert response.headers["content-type"].startswith("text/event-stream"), response.text
    events = (each.split("\n") for each in response.text.strip().split("\n\n"))
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in events]

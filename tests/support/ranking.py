"""Texts and stand-ins for the tests of ranking."""

import asyncio
import json

from balancer.ranking.service import RankerConfig, Ranking, SourceText
from providers.exchange import Reply

FILLER = " ".join(f"Shelf {number} holds pots that are drying." for number in range(200))
LEXICAL = Ranking(RankerConfig(), None)
KEY = "rerank-key-0123456789"


def documents(*texts):
    return [SourceText(f"https://clay.example/{n}", f"T{n}", text, None, n + 1) for n, text in enumerate(texts)]


async def cut(text, query, room):
    [kept], _ = await LEXICAL.share_out([text], [0], query, room, 60)
    return kept


def cut_now(text, query, room):
    return asyncio.run(cut(text, query, room))


def remote(send, timeout=2.0):
    return Ranking(RankerConfig("remote", "rerank-small", "https://rank.example/v2/rerank", KEY, timeout), send)


def service_that_prefers(word, calls=None):
    """The wire of a reranking service that gives its best score to the texts with this word."""

    async def send(call):
        if calls is not None:
            calls.append(call)
        rows = [
            {"index": at, "relevance_score": 7.5 if word in text else -3.0}
            for at, text in enumerate(call.json["documents"])
        ]
        return Reply(200, json.dumps({"results": sorted(rows, key=lambda row: -row["relevance_score"])}).encode())

    return send

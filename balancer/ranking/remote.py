"""The `remote` ranker: a service with Cohere's /rerank, such as Cohere, Jina, vLLM or llama.cpp."""

import math
from collections.abc import Sequence
from typing import Any

from pagetext.ranking.reranker import RankerError, Scores
from providers.errors import ProviderError
from providers.exchange import Call, Send

_UNUSABLE = "its reply does not give each text one score"
_BATCH_TOO_SMALL = "a text is longer than llama.cpp's batch; raise its --ubatch-size and --batch-size"


class RemoteReranker:
    def __init__(self, url: str, model: str, key: str, send: Send) -> None:
        self._url, self._model, self._key, self._send = url, model, key, send

    async def score(self, query: str, texts: Sequence[str], seconds: float) -> Scores:
        body = {"query": query, "documents": list(texts), "top_n": len(texts)}
        headers = {"authorization": f"Bearer {self._key}"} if self._key else {}
        call = Call("POST", self._url, headers, json={"model": self._model, **body} if self._model else body)
        try:
            reply = await self._send(call)
            if reply.status != 200 and b"physical batch size" in reply.body:
                raise RankerError(_BATCH_TOO_SMALL)
            if reply.status != 200:
                # The response body is left out of the error, as it may repeat the query or the key.
                raise RankerError(f"HTTP {reply.status}")
            return Scores(_scores(reply.json(), len(texts)))
        except ProviderError as error:
            raise RankerError(error.message) from None


def _scores(body: Any, count: int) -> list[float]:
    try:
        rows = body["results"]
        found = {row["index"]: row["relevance_score"] for row in rows}
        scores = [found[at] for at in range(count)]
        if len(rows) == count and all(type(score) in (int, float) and math.isfinite(score) for score in scores):
            return list(map(float, scores))
    except (LookupError, TypeError, OverflowError):
        pass
    raise RankerError(_UNUSABLE)

"""What a model ranker must do, and how its order is mixed with the lexical one."""

import math
from collections.abc import Sequence
from typing import Protocol

TOO_SLOW = "it did not answer in time"

_MODEL_SHARE = 0.6


class RankerError(Exception):
    """The message is shown to callers, so it holds no secret and no query."""


class Reranker(Protocol):
    async def score(self, query: str, texts: Sequence[str], seconds: float) -> list[float]:
        """One finite number for each text, on any scale, higher for better. Raises RankerError."""


def best_first(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=lambda at: -scores[at])


def mixed(lexical: Sequence[float], model: Sequence[float]) -> list[float]:
    """The model's scores are stretched over the lexical ones' range, as every model has its own scale."""
    low, least, spread = min(lexical), min(model), max(model) - min(model)
    if not 0 < spread < math.inf:
        return list(lexical)
    high = max(*lexical, (1 + low) / 2)
    votes = [low + (high - low) * (score - least) / spread for score in model]
    return [own + _MODEL_SHARE * (vote - own) for own, vote in zip(lexical, votes, strict=True)]

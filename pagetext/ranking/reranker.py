"""The interface of a model ranker, and how its scores are blended with the lexical ones."""

import math
from collections.abc import Sequence
from typing import Protocol

TOO_SLOW = "it did not answer in time"

_MODEL_SHARE = 0.6


class RankerError(Exception):
    """A model ranker failed. The message is shown to callers, so it must hold no secret and no query."""


class Reranker(Protocol):
    async def score(self, query: str, texts: Sequence[str], seconds: float) -> list[float]:
        """One finite number for each text, on any scale, higher for better. Raises RankerError."""


def best_first(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=lambda at: -scores[at])


def mixed(lexical: Sequence[float], model: Sequence[float]) -> list[float]:
    """Blends the two lists of scores. The model's are first rescaled to the lexical range, as models' scales differ."""
    low, least, spread = min(lexical), min(model), max(model) - min(model)
    if not 0 < spread < math.inf:
        return list(lexical)
    high = max(*lexical, (1 + low) / 2)
    votes = [low + (high - low) * (score - least) / spread for score in model]
    return [own + _MODEL_SHARE * (vote - own) for own, vote in zip(lexical, votes, strict=True)]

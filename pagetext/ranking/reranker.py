"""The interface of a model ranker, and how its scores are blended with the lexical ones."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

TOO_SLOW = "it did not answer in time"

_MODEL_SHARE = 0.6


class RankerError(Exception):
    """A model ranker failed. The message is shown to callers, so it must hold no secret and no query."""


class Scores(NamedTuple):
    each: list[float]  # one finite number for each text, on any scale, higher for better
    log_odds: float | None = None  # that the best text is relevant, from a model that can tell across languages


class Reranker(Protocol):
    async def score(self, query: str, texts: Sequence[str], seconds: float) -> Scores:
        """Raises RankerError."""


def best_first(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=lambda at: -scores[at])


def rescaled(scores: Sequence[float]) -> list[float]:
    """The scores from 0 to 1, or [] if they are all the same and so say nothing."""
    least, spread = min(scores), max(scores) - min(scores)
    return [(score - least) / spread for score in scores] if 0 < spread < math.inf else []


def mixed(lexical: Sequence[float], model: Sequence[float]) -> list[float]:
    """Blends the two lists of scores. The model's are first rescaled to the lexical range, as models' scales differ."""
    if not (shares := rescaled(model)):
        return list(lexical)
    low = min(lexical)
    high = max(*lexical, (1 + low) / 2)
    votes = [low + (high - low) * share for share in shares]
    return [own + _MODEL_SHARE * (vote - own) for own, vote in zip(lexical, votes, strict=True)]

"""What runs in the model's worker process, which keeps one model between jobs."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from balancer.ranking.reranker import TOO_SLOW, RankerError

if TYPE_CHECKING:
    from balancer.ranking.local.cross_encoder import CrossEncoder

_loaded: dict[str, "CrossEncoder"] = {}


class NotLoaded(RankerError):
    """The worker is a new one, or holds another model."""


def load(model: str, folder: Path) -> None:
    _loaded.clear()
    try:
        from balancer.ranking.local.cross_encoder import CrossEncoder

        encoder = CrossEncoder(folder)
        encoder.score("query", "text")
    except RankerError:
        raise
    except Exception as error:
        raise RankerError(f"the model could not be loaded ({type(error).__name__})") from None
    _loaded[model] = encoder


def score(model: str, query: str, texts: Sequence[str], deadline: float) -> list[float]:
    """Gives up by itself, since killing the worker would lose the model.

    It does so as soon as its pace shows that it will be late. Otherwise, under load, every job would use up the time
    of the next and none would finish.
    """
    if (encoder := _loaded.get(model)) is None:
        raise NotLoaded("the model is being loaded again")
    if not encoder.can_read(query):
        raise RankerError("the model does not know the query's script")
    scores: list[float] = []
    quickest = math.inf  # of the pairs so far, so that one pause does not end the job
    for text in texts:
        started = time.monotonic()
        if started + (quickest * (len(texts) - len(scores)) if len(scores) > 1 else 0) > deadline:
            raise RankerError(TOO_SLOW)
        scores.append(encoder.score(query, text))
        quickest = min(quickest, time.monotonic() - started)
    if not all(map(math.isfinite, scores)):
        raise RankerError("the model's scores are not numbers")
    return scores

"""What runs in the model's worker process, which keeps one model between jobs."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pagetext.ranking.reranker import TOO_SLOW, RankerError

if TYPE_CHECKING:
    from pagetext.ranking.model.cross_encoder import CrossEncoder

_loaded: dict[str, "CrossEncoder"] = {}


class NotLoaded(RankerError):
    """The model is not loaded: the worker has restarted, or holds another model."""


def load(model: str, folder: Path) -> None:
    _loaded.clear()
    try:
        from pagetext.ranking.model.cross_encoder import CrossEncoder

        encoder = CrossEncoder(folder)
        encoder.score("query", "text")
    except RankerError:
        raise
    except Exception as error:
        raise RankerError(f"the model could not be loaded ({type(error).__name__})") from None
    _loaded[model] = encoder


def score(model: str, query: str, texts: Sequence[str], deadline: float) -> list[float]:
    """Scores each text against the query. Raises RankerError as soon as its pace shows it will miss the deadline.

    The job stops itself because killing the worker would unload the model. It stops early because otherwise, under
    load, every job would use up the next job's time and none would finish.
    """
    if (encoder := _loaded.get(model)) is None:
        raise NotLoaded("the model is being loaded again")
    if not encoder.can_read(query):
        raise RankerError("the model does not know the query's script")
    scores: list[float] = []
    quickest = math.inf  # the fastest pair's time so far, so that one slow pair does not end the job
    for text in texts:
        started = time.monotonic()
        if started + (quickest * (len(texts) - len(scores)) if len(scores) > 1 else 0) > deadline:
            raise RankerError(TOO_SLOW)
        scores.append(encoder.score(query, text))
        quickest = min(quickest, time.monotonic() - started)
    if not all(map(math.isfinite, scores)):
        raise RankerError("the model's scores are not numbers")
    return scores

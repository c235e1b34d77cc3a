"""What runs in the model's worker process, which keeps one setting's models between jobs."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pagetext.ranking.reranker import TOO_SLOW, RankerError, Scores, rescaled

if TYPE_CHECKING:
    from pagetext.ranking.model.scorers import Scorer

_loaded: dict[str, list["Scorer"]] = {}


class NotLoaded(RankerError):
    """The model is not loaded: the worker has restarted, or holds another model."""


def load(model: str, folders: Sequence[Path]) -> None:
    _loaded.clear()
    try:
        from pagetext.ranking.model import scorers

        models = [scorers.load(folder) for folder in folders]
        for each in models:
            each.score("query", "text")
    except RankerError:
        raise
    except Exception as error:
        raise RankerError(f"the model could not be loaded ({type(error).__name__})") from None
    _loaded[model] = models


def score(model: str, query: str, texts: Sequence[str], deadline: float) -> Scores:
    """Scores each text against the query. Raises RankerError as soon as its pace shows it will miss the deadline.

    The job stops itself because killing the worker would unload the model. It stops early because otherwise, under
    load, every job would use up the next job's time and none would finish.
    """
    if (models := _loaded.get(model)) is None:
        raise NotLoaded("the model is being loaded again")
    if not (models := [each for each in models if each.can_read(query)]):
        raise RankerError("the model does not know the query's script")
    scores: list[list[float]] = []
    quickest = math.inf  # the fastest pair's time so far, so that one slow pair does not end the job
    for text in texts:
        started = time.monotonic()
        if started + (quickest * (len(texts) - len(scores)) if len(scores) > 1 else 0) > deadline:
            raise RankerError(TOO_SLOW)
        scores.append([each.score(query, text) for each in models])
        quickest = min(quickest, time.monotonic() - started)
    if not all(math.isfinite(score) for row in scores for score in row):
        raise RankerError("the model's scores are not numbers")
    judged = (score for row in scores for each, score in zip(models, row, strict=True) if each.judges_across_languages)
    log_odds = max(judged, default=None)
    if len(models) == 1:
        return Scores([score for [score] in scores], log_odds)
    # Each model has an equal vote, whatever its scale.
    votes = [rescaled(column) or [0.0] * len(texts) for column in zip(*scores, strict=True)]
    return Scores([sum(row) / len(models) for row in zip(*votes, strict=True)], log_odds)

"""Tells a difference between providers from chance."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import Literal

# From 0 to 1 for each question, or None where there is nothing to judge.
Scores = Sequence[float | None]
# "close" is at most `CLOSE` behind. "unclear" may be as good, or far behind: there are too few questions to tell.
Standing = Literal["best", "close", "unclear", "worse"]

CLOSE = 0.1

_RISK = 0.05  # of claiming any difference among providers that are all equal
_Z = NormalDist().inv_cdf(1 - _RISK / 2)


def mean(scores: Scores) -> float | None:
    judged = [each for each in scores if each is not None]
    return fmean(judged) if judged else None


def interval(scores: Scores) -> tuple[float, float] | None:
    """Wilson's 95% interval of the mean. For scores that are not just 0 or 1, it errs on the wide side."""
    if (share := mean(scores)) is None:
        return None
    count = sum(each is not None for each in scores)
    centre = share + _Z**2 / (2 * count)
    margin = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    scale = 1 + _Z**2 / count
    return max(0.0, (centre - margin) / scale), min(1.0, (centre + margin) / scale)


def standing(scores: Scores, best: Scores, providers: int) -> Standing:
    """How a provider stands to the best, on the questions that both were judged on.

    The test is McNemar's, with its continuity correction, in a form that also takes shares. The best is chosen after
    the fact, so the risk is divided among all pairs of the `providers` (Bonferroni).
    """
    gaps = [top - own for own, top in zip(scores, best, strict=True) if own is not None and top is not None]
    if not gaps:
        return "unclear"
    total, squares = sum(gaps), sum(gap**2 for gap in gaps)
    needed = NormalDist().inv_cdf(1 - _RISK / (providers * (providers - 1)))
    if total - max(map(abs, gaps)) > needed * math.sqrt(squares):
        return "worse"
    # Two imagined disagreements, one each way, keep a few questions with no gap from proving that there is none.
    widest_gap = (total + _Z * math.sqrt(squares + 2)) / len(gaps)
    return "close" if widest_gap <= CLOSE else "unclear"

"""Reciprocal rank fusion. Providers' own scores are on different scales, so only ranks count."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from balancer.core.reply import Result
from providers.values import Hit

_K = 60


class Ranking(NamedTuple):
    provider: str
    weight: float
    hits: Mapping[str, Hit]  # by identity, best first


def merge(rankings: Sequence[Ranking], count: int) -> list[Result]:
    """The best `count` results, with scores scaled so that the first has 1."""
    merged: dict[str, Result] = {}
    for provider, weight, hits in rankings:
        for rank, (identity, hit) in enumerate(hits.items(), 1):
            score = weight / (_K + rank)
            if result := merged.get(identity):
                _absorb(result, hit, provider, score)
            else:
                merged[identity] = Result(
                    hit.title, hit.url, hit.snippet, hit.published, score, [provider], hit.content
                )
    results = sorted(merged.values(), key=lambda result: -result.score)[:count]
    best = results[0].score if results else 1
    for result in results:
        result.score = round(result.score / best, 4)
    return results


def _absorb(result: Result, hit: Hit, provider: str, score: float) -> None:
    result.score += score
    result.providers.append(provider)
    result.title = max(result.title, hit.title, key=len)
    result.snippet = max(result.snippet, hit.snippet, key=len)
    result.content = max(result.content or "", hit.content or "", key=len) or None
    result.published = result.published or hit.published
    if hit.url.startswith("https:") and not result.url.startswith("https:"):
        result.url = hit.url

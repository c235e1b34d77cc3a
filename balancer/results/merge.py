"""Reciprocal rank fusion. Providers' own scores are on different scales, so only ranks count."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, zip_longest
from typing import NamedTuple

from balancer.core.reply import ReplyImage, Result
from providers import values
from providers.values import Hit

_K = 60


class RankedList(NamedTuple):
    provider: str
    weight: float
    hits: Mapping[str, Hit]  # by identity, best first


def merge(lists: Sequence[RankedList]) -> list[Result]:
    """All the results, best first, with scores scaled so that the first has 1."""
    if len(lists) == 1:
        names = [lists[0].provider]
        return [_result(hit, score_at(rank), names) for rank, hit in enumerate(lists[0].hits.values(), 1)]
    hits: dict[str, Hit] = {}
    scores: dict[str, float] = {}
    providers: dict[str, list[str]] = {}
    for provider, weight, ranked in lists:
        for rank, (identity, hit) in enumerate(ranked.items(), 1):
            hits[identity] = _combined(hits[identity], hit) if identity in hits else hit
            scores[identity] = scores.get(identity, 0) + weight / (_K + rank)
            providers.setdefault(identity, []).append(provider)
    order = sorted(scores, key=scores.__getitem__, reverse=True)
    return [_result(hits[each], round(scores[each] / scores[order[0]], 4), providers[each]) for each in order]


def _result(hit: Hit, score: float, providers: Sequence[str]) -> Result:
    image = served_image(hit.image) if hit.image else None
    return Result(hit.title, hit.url, hit.snippet, hit.published, score, providers, hit.content, hit.score, image)


def served_image(image: values.Image) -> ReplyImage:
    return ReplyImage(image.url, image.thumbnail, image.width, image.height, image.description)


@lru_cache(maxsize=1024)
def score_at(rank: int) -> float:
    """The score of a result that stands at this place in one list."""
    return round((_K + 1) / (_K + rank), 4)


def interleave(lists: Sequence[Sequence[Result]]) -> list[Result]:
    """The results of several queries: every first, then every second, and so on, with each page once."""
    pages: dict[str, Result] = {}
    for result in filter(None, chain.from_iterable(zip_longest(*lists))):
        identity = result.identity
        first = pages.setdefault(identity, result)
        if first is not result:
            # A provider chooses the snippet for the query, so each may hold something that the others lack.
            snippet = first.snippet if result.snippet in first.snippet else f"{first.snippet}\n\n{result.snippet}"
            providers = list(dict.fromkeys([*first.providers, *result.providers]))
            pages[identity] = replace(
                first, snippet=snippet, providers=providers, content=first.content or result.content
            )
    return list(pages.values())


def _combined(first: Hit, other: Hit) -> Hit:
    """Two providers' hits for one page as one: the longer texts, any date, and https if either has it."""
    return Hit(
        title=max(first.title, other.title, key=len),
        url=other.url if other.url.startswith("https:") and not first.url.startswith("https:") else first.url,
        snippet=max(first.snippet, other.snippet, key=len),
        published=first.published or other.published,
        content=max(first.content or "", other.content or "", key=len) or None,
        score=other.score if first.score is None else first.score,
        image=first.image or other.image,
    )

"""Sums a comparison's questions up: each provider's figures, and the order to use them in."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from django.utils.translation import gettext as _

from balancer.backoffice.compare import chance
from balancer.core.shape import HIDDEN, JsonBody

Measure = Literal["answered", "url_found", "evidence_share"]
Standing = chance.Standing | Literal["failing"]

_MAX_FAILED_SHARE = 0.2  # a provider that fails more often goes last, however good its other replies were


@dataclass(frozen=True, slots=True)
class Score:
    """How one provider did on one question. It holds no text, so it is kept under any privacy setting."""

    outcome: str  # ok, empty, or how its call failed
    call_id: str = ""  # of the audit row
    cost: float = 0
    price: float = 0  # what the search costs once any free credits are used up
    latency_ms: int | None = None  # the provider's own
    answered: bool | None = None  # this and the next are None without their label
    url_found: bool | None = None
    evidence_share: float | None = None
    only_here: int = 0  # the pages that no other provider found

    @property
    def served(self) -> bool:
        return self.outcome in ("ok", "empty")


# One question's scores, by the id of each provider that was asked.
Scores = Mapping[int, Score]


@dataclass(frozen=True, kw_only=True)
class Figures(JsonBody):
    """One provider's part of a report. Its quality is judged on the questions that it did not fail on."""

    id: int = field(metadata=HIDDEN)
    name: str
    answered: float | None
    interval: Sequence[float] | None  # of the report's `measure`
    url_found: float | None
    evidence_share: float | None
    only_here: int
    failed: int
    p50_ms: int | None
    p95_ms: int | None
    cost_usd: float
    usd_per_answer: float | None  # this and the next are without free credits
    usd_per_search: float | None
    standing: Standing | None  # beside the provider that did best


@dataclass(frozen=True, kw_only=True)
class Report(JsonBody):
    questions: int
    cost_usd: float
    order: Sequence[str]  # empty with only one question, or one provider that could be judged
    measure: Measure  # what the order goes by
    too_few: bool
    providers: Sequence[Figures]  # in that order
    notes: Sequence[str]


def summarize(names: Mapping[int, str], questions: Sequence[Scores]) -> Report:
    """The report on these providers, by id. A question that nobody was asked is left out."""
    questions = [each for each in questions if each]
    measure = _measure(questions)
    own = {each: [scores[each] for scores in questions if each in scores] for each in names}
    quality = {each: _column(questions, each, measure) for each in names}
    failing = [each for each in names if _count_failed(own[each]) > _MAX_FAILED_SHARE * len(own[each])]
    judged = [each for each in names if each not in failing and chance.mean(quality[each]) is not None]
    has_order = len(questions) > 1 and bool(judged) and len(judged) + len(failing) > 1
    standings: dict[int, Standing] = {}
    if has_order:
        standings.update(_standings({each: quality[each] for each in judged}, len(names)))
        standings.update(dict.fromkeys(failing, "failing"))
    order = _order({each: quality[each] for each in judged}, {each: _price(own[each]) or 0 for each in judged})
    order += sorted(names.keys() - set(order), key=lambda each: (_count_failed(own[each]), names[each]))
    figures = [_figures(each, names[each], own[each], quality[each], standings.get(each)) for each in order]
    return Report(
        questions=len(questions),
        cost_usd=round(sum(each.cost_usd for each in figures), 6),
        order=[each.name for each in figures] if has_order else [],
        measure=measure,
        too_few=not has_order or "unclear" in standings.values(),
        providers=figures,
        notes=_notes(figures, len(questions)) if has_order else [_("Too few replies could be judged for an order.")],
    )


def _measure(questions: Sequence[Scores]) -> Measure:
    """The first measure that at least half of the served questions have a label for."""
    served = [scores.values() for scores in questions if any(each.served for each in scores.values())]
    labels: tuple[Measure, ...] = ("answered", "url_found")
    for measure in labels:
        labelled = sum(any(getattr(each, measure) is not None for each in scores) for scores in served)
        if labelled and 2 * labelled >= len(served):
            return measure
    return "evidence_share"


def _column(questions: Sequence[Scores], provider: int, measure: Measure) -> chance.Scores:
    return [getattr(scores[provider], measure) if provider in scores else None for scores in questions]


def _count_failed(scores: Sequence[Score]) -> int:
    return sum(not each.served for each in scores)


def _price(scores: Sequence[Score]) -> float | None:
    prices = [each.price for each in scores if each.served]
    return round(fmean(prices), 6) if prices else None


def _standings(quality: Mapping[int, chance.Scores], providers: int) -> dict[int, chance.Standing]:
    if not quality:
        return {}
    best = max(quality, key=lambda each: chance.mean(quality[each]) or 0)
    return {
        each: "best" if each == best else chance.standing(scores, quality[best], providers)
        for each, scores in quality.items()
    }


def _order(quality: Mapping[int, chance.Scores], prices: Mapping[int, float]) -> list[int]:
    """The cheapest provider that is not clearly worse than the best, and then the rest by the same rule."""
    left, order = dict(quality), list[int]()
    while left:
        good = [each for each, standing in _standings(left, len(quality)).items() if standing != "worse"]
        order.append(min(good, key=lambda each: (prices[each], -(chance.mean(left[each]) or 0))))
        del left[order[-1]]
    return order


def _figures(
    provider: int, name: str, scores: Sequence[Score], quality: chance.Scores, standing: Standing | None
) -> Figures:
    def share(measure: Measure) -> float | None:
        mean = chance.mean([getattr(each, measure) for each in scores])
        return None if mean is None else round(mean, 3)

    # A failure or an empty list is often quick, which is no merit.
    latencies = sorted(each.latency_ms for each in scores if each.outcome == "ok" and each.latency_ms is not None)
    labelled = [each for each in scores if each.answered is not None]
    answers, interval = sum(bool(each.answered) for each in labelled), chance.interval(quality)
    return Figures(
        id=provider,
        name=name,
        answered=share("answered"),
        interval=[round(each, 2) for each in interval] if interval else None,
        url_found=share("url_found"),
        evidence_share=share("evidence_share"),
        only_here=sum(each.only_here for each in scores),
        failed=_count_failed(scores),
        p50_ms=_percentile(latencies, 0.5),
        p95_ms=_percentile(latencies, 0.95),
        cost_usd=round(sum(each.cost for each in scores), 6),
        usd_per_answer=round(sum(max(each.cost, each.price) for each in labelled) / answers, 4) if answers else None,
        usd_per_search=_price(scores),
        standing=standing,
    )


def _percentile(ordered: Sequence[int], share: float) -> int | None:
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else None


def _notes(figures: Sequence[Figures], questions: int) -> list[str]:
    best = next(each.name for each in figures if each.standing == "best")
    names = {"first": figures[0].name, "best": best}
    price = figures[0].usd_per_search or 0
    cheaper = {each.standing for each in figures if each.usd_per_search is not None and each.usd_per_search < price}
    if figures[0].standing != "best":
        notes = [_("%(first)s costs less than %(best)s, which did best, and is not clearly worse.") % names]
    elif cheaper == {"worse"}:
        notes = [_("%(best)s did best, and each cheaper provider is clearly worse.") % names]
    elif cheaper:  # one of them fails too often, and its replies may have been better
        notes = [_("%(best)s did best among the providers that seldom fail.") % names]
    else:
        notes = [_("%(best)s did best, and none costs less.") % names]
    if unclear := [each.name for each in figures if each.standing == "unclear"]:
        message = _("Too few questions to tell %(others)s from %(best)s. Ask more before you rely on this order.")
        notes.append(message % {"others": ", ".join(unclear), "best": best})
    message = _("%(name)s failed on %(failed)d of %(count)d questions, so it goes last.")
    failing = (each for each in figures if each.standing == "failing")
    return notes + [message % {"name": each.name, "failed": each.failed, "count": questions} for each in failing]

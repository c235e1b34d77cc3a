"""Whether a comparison finds the order of simulated providers of known quality, and how often it invents one.

A simulated provider gives each of a question's real pages with a set chance, and otherwise a page of another question.
Each question is ranked and judged once. The runs are then random samples of those results.
"""

import asyncio
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from django.conf import settings

from balancer.backoffice.compare.judging import Delivered, evidence_shares, holds_any
from balancer.backoffice.compare.report import Measure, Report, Score, Scores, summarize
from balancer.ranking.service import RankerConfig, Ranking, SourceText
from bench.questions import Question, read_sets
from bench.report import Row
from pagetext.workers import TEXT_WORKERS

_GRADED = (0.9, 0.5, 0.2)  # each provider's chance of giving a page
_RUNS, _QUESTIONS_A_RUN = 1000, 40
_MAX_CHARS, _SECONDS = 4000, 120
_MAX_FALSE_CLAIMS = 0.1
_MEASURES: tuple[Measure, ...] = ("answered", "evidence_share")


def run(path: Path) -> Iterator[Row]:
    if not settings.configured:
        settings.configure(USE_I18N=False)  # for a report's notes
    for name, questions in read_sets(path).items():
        if not all(len(each["pages"]) > 1 and all("text" in page for page in each["pages"]) for each in questions):
            continue
        graded, equal = asyncio.run(_judge_all(questions))
        for measure in _MEASURES:
            yield _order(name, measure, _labelled(graded, measure))
            yield _false_claims(name, measure, _labelled(equal, measure))
    TEXT_WORKERS.stop_workers()


async def _judge_all(questions: Sequence[Question]) -> tuple[list[Scores], list[Scores]]:
    """Each question's scores in two comparisons: of the graded providers, and of the middle one with its equal."""
    rng, ranking = random.Random(1), Ranking(RankerConfig())
    graded, equal = list[Scores](), list[Scores]()
    for question in questions:
        others = [each for each in questions if each is not question]
        delivered = [await _deliver(ranking, question, others, kept, rng) for kept in (*_GRADED, _GRADED[1])]
        graded.append(await _judge(ranking, question, delivered[:-1]))
        equal.append(await _judge(ranking, question, [delivered[1], delivered[-1]]))
    return graded, equal


async def _deliver(
    ranking: Ranking, question: Question, others: Sequence[Question], kept: float, rng: random.Random
) -> Delivered:
    found = [page if rng.random() < kept else rng.choice(rng.choice(others)["pages"]) for page in question["pages"]]
    pages = [SourceText(page["url"], page["title"], page["text"], None, rank) for rank, page in enumerate(found, 1)]
    evidence = await ranking.evidence([question["question"]], pages, _MAX_CHARS, _SECONDS)
    cited = [pages[source.document] for source in evidence.sources]
    passages = [f"{each.heading} {each.text}" for source in evidence.sources for each in source.passages]
    return Delivered(cited, [*(page.title for page in cited), *passages])


async def _judge(ranking: Ranking, question: Question, delivered: Sequence[Delivered]) -> Scores:
    answers = question.get("answers") or [question.get("answer") or question["evidence"]]
    shares = await evidence_shares(ranking, question["question"], delivered)
    return {
        at: Score("ok", answered=holds_any(each.passages, answers), evidence_share=shares[at] if shares else None)
        for at, each in enumerate(delivered)
    }


def _labelled(questions: Sequence[Scores], measure: Measure) -> list[Scores]:
    """The scores as they are with the labels or, for `evidence_share`, without them."""
    if measure == "answered":
        return list(questions)
    return [{at: replace(score, answered=None) for at, score in scores.items()} for scores in questions]


def _report(questions: Sequence[Scores]) -> Report:
    return summarize({at: str(at) for at in questions[0]}, questions)


def _runs(questions: Sequence[Scores]) -> list[Report]:
    rng = random.Random(2)
    return [_report(rng.sample(questions, min(_QUESTIONS_A_RUN, len(questions)))) for _ in range(_RUNS)]


def _order(name: str, measure: Measure, questions: Sequence[Scores]) -> Row:
    right = [str(at) for at in range(len(_GRADED))]
    whole, runs = _report(questions), _runs(questions)
    values = [getattr(each, measure) for each in sorted(whole.providers, key=lambda each: each.id)]
    return Row(
        f"{name}, `{measure}`: three grades",
        f"{', '.join(f'{each:.2f}' for each in values)} on all {len(questions)}; "
        f"the order in {sum(each.order == right for each in runs) / _RUNS:.1%} of runs of {_QUESTIONS_A_RUN}",
        "the order, on all",
        whole.order == right and all(better > worse for better, worse in pairwise(values)),
    )


def _false_claims(name: str, measure: Measure, questions: Sequence[Scores]) -> Row:
    share = sum(any(each.standing == "worse" for each in report.providers) for report in _runs(questions)) / _RUNS
    return Row(
        f"{name}, `{measure}`: two equals",
        f"told apart in {share:.1%} of runs of {_QUESTIONS_A_RUN}",
        f"{_MAX_FALSE_CLAIMS:.0%} at most",
        share <= _MAX_FALSE_CLAIMS,
    )

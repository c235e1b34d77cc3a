import random

import pytest

from balancer.backoffice.compare import chance
from balancer.backoffice.compare.report import Score, summarize


def report(measure="answered", **providers):
    """Each provider is its price, and its score on each question. None is a failure."""
    columns = [
        [Score("outage") if each is None else Score("ok", "", price, price, 80, **{measure: each}) for each in scores]
        for price, scores in providers.values()
    ]
    return summarize(dict(enumerate(providers)), [dict(enumerate(row)) for row in zip(*columns, strict=True)])


def hits(count, of=40):
    return [True] * count + [False] * (of - count)


def test_the_figures_of_36_answers_in_40():
    figures = report(tavily=(0.008, hits(36)), brave=(0.005, hits(12))).body()["providers"][0]
    assert (figures["name"], figures["answered"], figures["interval"]) == ("tavily", 0.9, [0.77, 0.96])
    assert (figures["cost_usd"], figures["usd_per_answer"]) == (0.32, pytest.approx(0.009, abs=0.0002))


def test_the_cheapest_that_is_not_clearly_worse_goes_first():
    made = report(dear=(3, hits(190, 200)), fair=(2, hits(188, 200)), poor=(1, hits(90, 200)))
    assert made.order == ["fair", "dear", "poor"]
    assert [each.standing for each in made.providers] == ["close", "best", "worse"]
    assert not made.too_few


@pytest.mark.parametrize("cheap", [hits(0, 4), hits(4, 4)])
def test_four_questions_are_too_few_to_tell_whatever_they_show(cheap):
    made = report(dear=(2, hits(4, 4)), cheap=(1, cheap))
    assert made.too_few
    assert "Too few questions to tell cheap from dear" in made.notes[1]


def test_pairing_shows_a_difference_that_the_overlapping_intervals_hide():
    better, worse = report(better=(2, hits(24)), worse=(1, hits(17))).providers
    assert better.interval[0] < worse.interval[1]
    assert worse.standing == "worse"


@pytest.mark.parametrize(("providers", "questions"), [(2, 10), (2, 100), (5, 40)])
@pytest.mark.parametrize("as_score", [round, float])
def test_equal_providers_are_told_apart_in_at_most_one_run_in_ten(providers, questions, as_score):
    rng, claims = random.Random(1), 0
    for _ in range(200):
        columns = [[as_score(rng.random()) for _ in range(questions)] for _ in range(providers)]
        best = max(columns, key=sum)
        claims += any(chance.standing(each, best, providers) == "worse" for each in columns)
    assert claims <= 20


def test_without_labels_the_order_goes_by_the_evidence():
    made = report("evidence_share", poor=(1, [0.2, 0.4] * 10), good=(2, [0.9, 0.7] * 10))
    assert (made.measure, made.order, made.providers[0].answered) == ("evidence_share", ["good", "poor"], None)


def test_a_few_labels_do_not_decide_for_many_questions():
    rows = [{0: Score("ok", evidence_share=1.0, answered=None if at else False)} for at in range(3)]
    assert summarize({0: "one"}, rows).measure == "evidence_share"


def test_a_provider_that_fails_often_goes_last_and_keeps_its_figures():
    made = report(flaky=(1, [True] * 20 + [None] * 20), steady=(2, hits(30)))
    assert made.order == ["steady", "flaky"]
    assert (made.providers[1].answered, made.providers[1].failed) == (1, 20)


def test_a_cheaper_provider_that_only_fails_often_is_not_called_worse():
    made = report(flaky=(1, [True] * 20 + [None] * 20), steady=(2, hits(30)))
    assert made.notes[0] == "steady did best among the providers that seldom fail."


def test_free_credits_do_not_make_an_answer_look_cheap():
    rows = [{0: Score("ok", cost=0, price=0.01, answered=answered)} for answered in (True, False)]
    assert summarize({0: "one"}, rows).providers[0].usd_per_answer == 0.02


@pytest.mark.parametrize("scores", [[None, None], [True]])
def test_there_is_no_order_from_failures_or_from_one_question(scores):
    made = report(one=(1, scores), other=(2, scores))
    assert (made.order, made.too_few) == ([], True)

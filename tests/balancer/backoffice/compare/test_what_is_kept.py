import json
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from balancer.backoffice.compare import recent, stored
from balancer.backoffice.compare.questions import Question
from balancer.backoffice.erase import apply_retention, erase
from balancer.models import AuditSettings, Client, ComparedQuestion, Comparison, Person, SearchLog, Team
from providers.models import Provider
from tests.support.audit_rows import store
from tests.support.comparisons import QUESTIONS, add, compare, figures, queue
from tests.support.policy import AWS, set_policy

pytestmark = pytest.mark.fake_clock


@pytest.fixture
async def simulators(world):
    return [await add(world, "tavily"), await add(world, "other")]


def kept_text():
    return str([*Comparison.objects.values(), *ComparedQuestion.objects.values(), *SearchLog.objects.values()])


def draw(world):
    return recent.draw(world.gateway, ["tavily", "other"], "general", 50)


async def test_what_the_policy_stops_is_neither_sent_nor_kept(world, simulators):
    await set_policy(world, terms=[{"match": "falcon", "action": "block"}])
    queue(world, asked := [Question("Project Falcon date", ("falcon day",)), Question(f"denied with {AWS}", (AWS,))])
    assert "Falcon" not in kept_text()
    Comparison.objects.all().delete()
    comparison = await compare(world, asked)
    assert [call.query for call in simulators[0].calls] == ["denied with [redacted]"]
    assert "falcon" not in kept_text().lower() and AWS not in kept_text()
    assert [each.failed for each in figures(comparison).values()] == [0, 0]


@pytest.mark.parametrize("privacy", ["hashed", "none"])
async def test_a_stricter_privacy_keeps_the_figures_and_no_text(world, simulators, privacy):
    await world.change(AuditSettings.load(), privacy=privacy)
    comparison = await compare(world, QUESTIONS[:1])
    assert figures(comparison)["tavily"].answered == 1
    assert "arnholt" not in kept_text().lower() and "almanac" not in kept_text()


async def test_of_a_private_source_a_report_keeps_the_urls_and_no_text(world, simulators):
    Client.objects.create(name="console", private_providers=["wiki"])
    await add(world, "wiki", private=True)
    comparison = await compare(world, QUESTIONS[:1], names=["wiki", "other"])
    shown = comparison.questions.get().shown["replies"][str(Provider.objects.get(name="wiki").pk)]
    assert figures(comparison)["wiki"].answered == 1
    assert shown["passage"] == ""
    assert {(each["title"], bool(each["url"])) for each in shown["results"]} == {("", True)}


async def test_erasing_its_author_erases_a_comparison_even_before_it_runs(world, simulators):
    _, kept = [await compare(world, QUESTIONS[:1], author=name) for name in ("ada", "chen")]
    queue(world, QUESTIONS[:2])
    assert erase(end_user="ada").additional_data["facts"]["compared_questions"] == 3
    erase(client="app")
    assert list(Comparison.objects.all()) == [kept]


async def test_erasing_a_search_leaves_no_copy_of_the_question_drawn_from_it(world, simulators):
    store(client="local", end_user="lars", query="my odd rash")
    store(client="local", end_user="priya", query="neap tides")
    comparison = await compare(world, draw(world))
    assert "rash" in str(comparison.questions.values())
    erase(end_user="lars")
    assert "rash" not in kept_text()
    assert stored.report_on(comparison).questions == 1


async def test_retention_deletes_old_reports_and_questions_drawn_from_old_rows(world, simulators):
    long_ago = timezone.now() - timedelta(days=9)
    store(at=long_ago, client="local")
    old, drawn = await compare(world, QUESTIONS[:1]), await compare(world, draw(world))
    Comparison.objects.filter(pk=old.pk).update(created_at=long_ago)
    await world.change(AuditSettings.load(), retention_days=7)
    apply_retention()
    assert list(Comparison.objects.all()) == [drawn]
    assert not ComparedQuestion.objects.exists()


async def test_only_questions_that_these_providers_may_see_are_drawn(world, simulators):
    await add(world, "wiki", private=True)
    Client.objects.create(name="app")
    Client.objects.create(name="narrow", allowed_providers=["tavily"])
    await set_policy(world, "careful", terms=[{"match": "merger", "action": "block"}])
    team = Team.objects.create(name="lab", allowed_providers=["tavily"])
    Person.objects.create(user=User.objects.create_user("ada"), team=team)
    Person.objects.create(user=User.objects.create_user("chen"))
    await world.sync()
    await world.search("before the rename", client="app")
    await world.change(Provider.objects.get(name="wiki"), name="handbook")
    await add(world, "wiki")
    hit = json.dumps({"policy": [{"rule": "terms", "kind": "1", "action": "flag", "field": "query"}]})
    for query, fields in {
        "plain": {},
        "of a person": {"client": "app:Editor", "end_user": "chen"},
        "went to a private source": {"called": ",handbook,"},
        "meant for a private source": {"called": "", "provider": "", "options": '{"providers": ["handbook"]}'},
        "went to a deleted source": {"called": ",gone,"},
        "hit a policy": {"options": hit},
        "the merger": {"client": "careful"},
        "of a narrow client": {"client": "narrow"},
        "of a narrow team": {"client": "app:Editor", "end_user": "ada"},
        "of a deleted client": {"client": "gone"},
        "a trial": {"door": "playground"},
        "a follow-up": {"operation": "answer", "options": '{"history": []}'},
        "https://a.example/": {"operation": "extract"},
        f"hash:{'0' * 32}": {},
    }.items():
        store(query=query, **fields)
    store(query="Hit a policy")
    await world.change(Client.objects.get(name="app"), name="renamed")
    assert {each.text for each in draw(world)} == {"plain", "of a person", "before the rename"}

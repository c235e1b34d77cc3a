"""Comparisons in a `world`, on the demo's questions, with providers that find a known share of the answers."""

from django.contrib.auth.models import User

from balancer.backoffice.compare import job, stored, terms
from balancer.backoffice.compare.questions import Question
from balancer.core.callers import Caller
from bowen.demo.simulators import almanac

COMPARE = "/admin/compare/"
QUESTIONS = [Question(each.question, (each.answer,)) for each in almanac.FACTS]


async def add(world, name, finds_like="tavily", price=0.01, **fields):
    """A provider that gives its pages' text with its results, so that none is fetched."""
    simulator = await world.add("tavily", name=name, price=price, **fields)
    simulator.find_pages = almanac.finder(finds_like)
    return simulator


def queue(world, questions, *, max_cost=None, author="ada", names=()):
    client = world.gateway.clients.named("console")
    user = User.objects.get_or_create(username=author)[0]
    asked = questions if isinstance(questions, dict) else dict.fromkeys(questions)
    made = stored.draft(user, Caller(client, "compare", author), terms.settle(world.gateway, client, names, {}), asked)
    stored.start(made, made.max_cost if max_cost is None else max_cost)
    return made


async def run_waiting(world):
    """What the scheduler does, but with the world's gateway."""
    comparison = stored.claim()
    await job.run(world.gateway, comparison)
    comparison.refresh_from_db()
    return comparison


async def compare(world, questions, **options):
    queue(world, questions, **options)
    return await run_waiting(world)


def figures(comparison):
    return {each.name: each for each in stored.report_on(comparison).providers}

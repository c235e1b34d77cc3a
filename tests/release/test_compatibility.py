"""The comparison can fail: each case changes a copy of a release's surface in one way."""

import json

import pytest

from tests.release import surface
from tests.release.compatibility import breaking_changes
from tests.release.formats import FORMATS

RELEASED = surface.load(FORMATS[0])
TOOL = "toolset default: web_search"
GONE = object()


def changes(*path, to):
    """`to` is the new value at that path, or a function of the old one."""
    parent = changed = json.loads(json.dumps(RELEASED))
    for step in path[:-1]:
        parent = parent[step]
    if to is GONE:
        del parent[path[-1]]
    else:
        parent[path[-1]] = to(parent[path[-1]]) if callable(to) else to
    return breaking_changes(RELEASED, changed)


def plus(item):
    return lambda items: [*items, item]


def minus(item):
    return lambda items: [each for each in items if each != item]


def argument(*path):
    return "inputs", TOOL, "properties", *path


def field(*path):
    return "outputs", TOOL, "properties", *path


@pytest.mark.parametrize("part", ["offers", "requires", "inputs", "outputs"])
def test_every_lost_subject_is_named(part):
    assert changes(part, to={}) == [f"{subject}: is gone" for subject in RELEASED[part]] != []


@pytest.mark.parametrize(
    ("path", "to", "message"),
    [
        (("offers", "celery tasks"), minus("bowen.tidy"), "lost 'bowen.tidy'"),
        (("offers", "console scripts"), minus("tavily-mcp"), "lost 'tavily-mcp'"),
        (("offers", "command serve"), minus("--workers takes 1"), "lost '--workers takes 1'"),
        (("offers", "metric bowen_search"), minus("label provider"), "lost 'label provider'"),
        (("offers", "python bowen.plugin.Hit"), minus("is mutable"), "lost 'is mutable'"),
        (("offers", "reply to GET /api/v1/searches"), minus(".results[].door: string"), "door"),
        (("requires", "python bowen.plugin.Adapter.build()"), plus("context"), "requires context"),
        (argument("topic"), GONE, "topic: is gone"),
        (argument("topic", "enum"), minus("news"), "lost 'news'"),
        (argument("query", "enum"), ["tides"], "takes only"),
        (argument("query", "maxLength"), 10, "maxLength fell"),
        (argument("query", "pattern"), "^a", "new pattern"),
        (argument("max_results", "minimum"), 2, "minimum rose"),
        (argument("max_results", "type"), "string", "does not take integer"),
        (argument("include_domains", "items", "maxLength"), 3, "include_domains[]: maxLength"),
        (("inputs", TOOL, "required"), plus("topic"), "requires topic"),
        (("inputs", TOOL, "additionalProperties"), False, "refuses unknown"),
        (field("results", "items", "properties", "url"), GONE, "results[].url: is gone"),
        (field("query", "type"), ["string", "null"], "query: may be null"),
        (field("total_count", "type"), "number", "may be number"),
        (("outputs", TOOL, "required"), minus("results"), "results: may be missing"),
        (("components", "Stats", "properties", "buckets"), GONE, "GET /api/v1/stats 200 application/json.buckets"),
    ],
)
def test_a_removal_or_a_narrowing_is_named(path, to, message):
    (change,) = changes(*path, to=to)
    assert message in change


@pytest.mark.parametrize(
    ("path", "to"),
    [
        (("offers", "command replay"), ["--all takes 0"]),
        (("offers", "celery tasks"), plus("bowen.another")),
        (("requires", "python bowen.plugin.Hit()"), minus("title")),
        (argument("rank"), {"type": "string"}),
        (argument("topic", "enum"), plus("finance")),
        (argument("mode", "enum"), GONE),
        (argument("max_results"), lambda schema: {"anyOf": [schema | {"type": "number"}, {"type": "null"}]}),
        (field("ranker"), {"type": "string"}),
    ],
)
def test_an_addition_or_a_widening_passes(path, to):
    assert changes(*path, to=to) == []

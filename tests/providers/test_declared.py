"""Providers that are described by data."""

import json
import re

import pytest
import yaml

from balancer.core.errors import SearchError
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from bowen.demo.simulators.messages import json_reply
from providers.declared.spec import BadDeclaration, RequestSpec, ResponseSpec
from providers.declared.template import FILTERS_OF
from providers.errors import Outcome, ProviderError
from providers.models import ApiKey, Provider
from providers.presets import PRESETS
from providers.registry import ADAPTERS
from providers.values import Endpoint
from tests.providers.adapters.harness import DATES, answering, failure, query
from tests.support.console import PROVIDERS, staff
from tests.support.docs import page

RESPONSE = {"results": "data.docs", "title": "name", "url": "link", "snippet": "text"}
REQUEST = {"params": {"q": "{query}"}, "headers": {"X-Token": "{key}"}}
WIKI = Endpoint("http://wiki.sim/api", "the-wiki-key-0123456789")
HOSTILE = 'a&n=9#"}/ {key}\r\nHost: 潮'


def declared(request=REQUEST, **response):
    return ADAPTERS["http"].declaring(request, RESPONSE | response)


def test_a_query_is_data_in_every_place():
    places = {"path": "/find/{query}", "params": {"q": "<{query}>"}, "headers": {"X-Q": "{query}"}}
    call = declared(places | {"json": {"q": "{query}", "n": "{max_results}"}}).build(query(HOSTILE), WIKI)

    assert call.url == "http://wiki.sim/api/find/a%26n%3D9%23%22%7D%2F%20%7Bkey%7D%0D%0AHost%3A%20%E6%BD%AE"
    assert (call.method, call.params, call.json) == ("POST", {"q": f"<{HOSTILE}>"}, {"q": HOSTILE, "n": 5})
    assert call.headers["X-Q"].isascii() and call.headers["X-Q"].isprintable()


@pytest.mark.parametrize("text", ["..", ".", "../admin", "a/../../b", "..\\admin", "..;"])
def test_a_query_cannot_leave_the_path(text):
    with pytest.raises(ProviderError) as caught:
        declared({"path": "/find/{query}/all"}).build(query(text), WIKI)
    assert caught.value.outcome is Outcome.REFUSED


def test_filters_are_sent_only_when_set_and_in_the_sources_words():
    body = {
        "q": "{query}",
        "where": {"from": "{since:%d.%m.%Y}", "sites": "{include_domains}"},
        "safe": "{safe_search}",
    }
    adapter = declared({"json": body, "values": {"safe_search": {"strict": True}}})
    filtered = query(**DATES, include_domains=("a.org", "b.org"), safe_search="strict")

    assert adapter.build(query(), WIKI).json == {"q": "kiln glaze"}
    assert adapter.build(filtered, WIKI).json == {
        "q": "kiln glaze",
        "where": {"from": "02.03.2026", "sites": ["a.org", "b.org"]},
        "safe": True,
    }
    assert adapter.obstacles(query(safe_search="moderate")) == {"safe_search": "it has no moderate"}


@pytest.mark.parametrize(
    ("request_", "response", "named"),
    [
        ({"params": {"q": "kiln"}}, {}, "{query}"),
        ({"params": {"q": {"query": None}}}, {}, "in quotes"),
        ({"params": {"q": "{qeury}"}}, {}, "{qeury} is no placeholder"),
        ({"path": "@evil.example/{query}"}, {}, "must start with /"),
        (REQUEST | {"headers": {"Host": "evil.example"}}, {}, "Bowen sets itself"),
        (REQUEST | {"headers": {"Authorization": "Bearer hunter2"}}, {}, "Write {key}"),
        (REQUEST | {"params": {"q": "{query}", "api_key": "hunter2"}}, {}, "Write {key}"),
        (REQUEST | {"body": {}}, {}, "request.body: is not a field"),
        (REQUEST, {"url": "page-url"}, "response.url: is not JMESPath"),
        (REQUEST, {"errors": [{"outcome": "spent"}]}, "needs status or when"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused_by_name(request_, response, named):
    with pytest.raises(BadDeclaration, match=re.escape(named)) as caught:
        declared(request_, **response)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("body", "named"),
    [({}, "data.docs"), ({"data": {"docs": "none"}}, "data.docs"), ({"data": {"docs": [{"url": "x"}]}}, "link")],
)
async def test_a_mapping_that_finds_nothing_names_its_path(body, named):
    with pytest.raises(ProviderError, match=f"`{named}`") as caught:
        await declared().search(query(), WIKI, answering(body))
    assert caught.value.outcome is Outcome.OUTAGE


async def test_a_result_is_read_as_declared():
    row = {"name": "<b>Kilns</b>", "link": "/page/7", "text": ["One", "two"], "at": 1772409600000}
    adapter = declared(published="at", markup="html")
    [hit] = (await adapter.search(query(), WIKI, answering({"data": {"docs": [row]}}))).hits
    assert (hit.title, hit.url, hit.snippet, hit.published) == (
        "Kilns",
        "http://wiki.sim/page/7",
        "One … two",
        "2026-03-02",
    )


@pytest.mark.parametrize(
    ("status", "body", "outcome"),
    [
        (200, {"code": "quota"}, Outcome.SPENT),
        (403, {"code": "other"}, Outcome.INVALID),
        (403, "<html>A proxy says no</html>", Outcome.OUTAGE),
        (503, {"code": "slow"}, Outcome.THROTTLED),
        (503, {"code": "other"}, Outcome.OUTAGE),
    ],
)
async def test_its_rules_say_what_an_error_means(status, body, outcome):
    rules = [
        {"when": "code == 'quota'", "outcome": "spent"},
        {"status": 403, "outcome": "rejected"},
        {"status": [429, 503], "when": "code == 'slow'", "outcome": "throttled"},
    ]
    with pytest.raises(ProviderError) as caught:
        await declared(errors=rules).search(query(), WIKI, answering(body, status))
    assert caught.value.outcome is outcome


@pytest.mark.parametrize("kind", [preset.kind for preset in PRESETS if preset.key_is_optional])
@pytest.mark.parametrize(("key", "outcome"), [("a-revoked-key", Outcome.INVALID), ("", Outcome.OUTAGE)])
async def test_an_optional_key_is_blamed_only_if_there_is_one(kind, key, outcome):
    with pytest.raises(ProviderError) as caught:
        await ADAPTERS[kind].search(query(), Endpoint("http://up.sim", key, {"index": "a"}), answering({}, 401))
    assert caught.value.outcome is outcome


def test_an_operators_lines_are_laid_over_a_preset():
    adapter = ADAPTERS["meilisearch"].declaring({"json": {"filter": "public = true"}}, {"url": "link"})
    call = adapter.build(query(), Endpoint("http://m.sim", "", {"index": "docs"}))
    assert (call.json["q"], call.json["filter"], call.headers) == ("kiln glaze", "public = true", {})
    assert (adapter.response["url"], adapter.response["results"]) == ("link", "hits")


@pytest.mark.django_db
def test_a_variable_alone_makes_no_preset(monkeypatch, tmp_path):
    for preset in PRESETS:
        monkeypatch.setenv(f"{preset.kind.upper()}_API_KEY", f"{preset.kind}-key-of-another-program")
    (tmp_path / "bowen.yaml").write_text("providers: {kagi: {}}")

    import_settings(read_yaml(tmp_path / "bowen.yaml"), serving=True)

    assert [key.provider.name for key in ApiKey.objects.all()] == ["kagi"]
    assert Provider.objects.filter(kind__in=[preset.kind for preset in PRESETS]).count() == 1


async def test_the_manuals_example_searches_with_no_restart(world, monkeypatch, tmp_path):
    sim = await world.add("http", name="first", enabled=False)
    example = re.search(r"```yaml\n(.*?)```", page("docs/guides/add-a-source.md"), re.DOTALL)[1]
    public = example.replace("private: true", "").partition("clients:")[0]
    (tmp_path / "bowen.yaml").write_text(public.replace("https://wiki.corp.example", "http://first.sim"))
    monkeypatch.setenv("WIKI_API_KEY", sim.new_key())

    assert import_settings(read_yaml(tmp_path / "bowen.yaml"), serving=True) == []
    await world.sync()

    assert [result.providers[0] for result in (await world.search()).results] == ["wiki"] * 5


def test_the_manual_has_every_field_and_placeholder():
    text = page("docs/reference/sources.md")
    fields = [each.alias or name for spec in (RequestSpec, ResponseSpec) for name, each in spec.model_fields.items()]
    names = [*fields, *(f"{{{name}}}" for name in FILTERS_OF)]
    assert [name for name in names if f"`{name}`" not in text] == []


async def try_in_the_admin(world, role, **typed):
    user, row = await staff(world, role), Provider.objects.get(name="http")
    form = (await user.get(f"{PROVIDERS}{row.pk}/change/")).fields()
    form.pop("csrfmiddlewaretoken", None)
    return await user.post(f"{PROVIDERS}try/", **form | {"try_id": row.pk, "try_query": "kiln"} | typed)


async def test_try_shows_the_raw_reply_without_the_key_and_saves_nothing(world):
    sim = await world.add("http")
    [key] = sim.keys
    sim.behaviour.canned = [json_reply({"you_sent": key, "found": [{"href": "https://a.org/1", "name": "<i>One"}]})]

    tried = await try_in_the_admin(
        world, "superuser", response=yaml.dump({"results": "found", "url": "href", "title": "name"})
    )

    assert json.loads(tried.texts("#raw")[0])["you_sent"] == "[key]" and key not in tried.html
    assert tried.texts("#parsed a") == ["<i>One"]
    assert Provider.objects.get(name="http").response["results"] == "data.docs"


async def test_try_names_a_wrong_path_and_opens_no_breaker(world):
    await world.add("http")
    await world.route(failure_threshold=1)
    tried = await try_in_the_admin(world, "superuser", response="results: items\nurl: link")
    assert "`items`" in tried.texts("[role=alert]")[0] and "docs" in tried.texts("#raw")[0]
    assert (await world.search()).results


async def test_an_auditor_cannot_try(world):
    sim = await world.add("http")
    assert ((await try_in_the_admin(world, "auditor")).status, sim.call_count) == (403, 0)


async def test_a_stored_declaration_that_is_broken_costs_only_its_provider(world):
    await world.add("http")
    await world.add("brave")
    await world.change(Provider.objects.get(name="http"), response={"results": "[["})

    assert {result.providers[0] for result in (await world.search()).results} == {"brave"}
    with pytest.raises(SearchError):
        await world.search(providers=["http"], fallback=False)


async def test_opensearch_names_an_index_that_is_missing():
    body = {"error": {"type": "index_not_found_exception", "reason": "no such index [wikki]"}, "status": 404}
    assert "no such index [wikki]" in str(await failure("opensearch", body, 404))

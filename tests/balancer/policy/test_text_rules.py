import pytest
from django.db import connection

from balancer.backoffice.filters import filter_searches
from balancer.core.errors import SearchError
from balancer.models import AuditSettings, ClientPolicy, PolicySettings, RecordedCall, Revision
from providers.models import ApiKey
from tests.providers.direct.site import article
from tests.support.credentials import bearer
from tests.support.policy import AWS, CARD, GITHUB, hits, set_policy

FALCON = [{"match": "project falcon", "action": "block"}]


async def refusal(call):
    with pytest.raises(SearchError) as refused:
        await call
    return refused.value


async def test_by_default_a_secret_is_redacted_with_a_note_and_personal_data_is_not(world):
    tavily = await world.add("tavily")
    reply = await world.search(f"{AWS} denied for {CARD}")
    assert tavily.calls[0].query == reply.query == world.rows()[0].query == f"[redacted] denied for {CARD}"
    assert reply.notes == ["The policy redacted: secrets (AWS key) in query."]
    assert hits(world.rows()[0]) == [("secrets", "AWS key", "redact", "query")]


@pytest.mark.parametrize(("action", "noted"), [("flag", [("secrets", "AWS key", "flag", "query")]), ("off", [])])
async def test_flag_and_off_change_nothing(world, action, noted):
    tavily = await world.add("tavily")
    await set_policy(world, secrets=action)
    assert (await world.search(AWS)).notes == []
    assert (tavily.calls[0].query, hits(world.rows()[0])) == (AWS, noted)


async def test_block_names_the_rule_and_never_the_value(world):
    tavily = await world.add("tavily")
    await set_policy(world, terms=FALCON)
    response = await world.http.post("/api/v1/search", json={"query": "Project  Falcon launch"})
    error, [row] = response.json()["error"], world.rows()
    assert (response.status_code, error["code"], error["field"], tavily.calls) == (403, "policy", "query", [])
    assert "terms (install term 1)" in error["message"]
    assert (row.outcome, row.query) == ("refused", "[redacted] launch")
    assert "falcon" not in f"{error} {vars(row)}".lower()


async def test_a_call_that_a_limit_refuses_is_screened_before_it_is_audited(world):
    await world.token(daily_limit=0)
    assert (await refusal(world.search(GITHUB, client="app"))).code == "daily_limit_reached"
    assert world.rows()[0].query == "[redacted]"


async def test_hits_are_kept_whatever_the_privacy_setting_and_found_by_an_index(world):
    await world.add("tavily")
    await world.change(AuditSettings.load(), privacy="none")
    await world.search("tides", policy="made up by the caller")
    reply = await world.search(AWS)
    found = filter_searches(policy=True)
    assert [str(row.id) for row in found] == [reply.id]
    assert connection.vendor != "sqlite" or "search_with_policy_hits" in found.explain()


async def test_the_stricter_of_the_installs_and_the_clients_rule_wins(world):
    tavily = await world.add("tavily")
    await set_policy(world, "strict", secrets="block", terms=FALCON)
    await set_policy(world, "lax", secrets="off", personal_data="redact")
    assert (await refusal(world.search(AWS, client="strict"))).code == "policy"
    assert "client term 1" in (await refusal(world.search("project falcon", client="strict"))).message
    await world.search(f"{AWS} {CARD} project falcon", client="lax")
    assert [call.query for call in tavily.calls] == ["[redacted] [redacted] project falcon"]


async def test_bowens_own_tokens_and_keys_are_secrets_even_a_key_that_is_switched_off(world):
    tavily = await world.add("tavily")
    [key] = (await world.add("exa")).keys
    await world.change(ApiKey.objects.get(provider__name="exa"), enabled=False)
    await world.search(f"{key} and {await world.token()}")
    assert tavily.calls[0].query == "[redacted] and [redacted]"


async def test_runs_whose_names_are_redacted_keep_their_own_limits_and_a_users_address_stays(world):
    await world.add("tavily")
    await set_policy(world, personal_data="redact")
    headers = bearer(await world.token(run_limit=1)) | {"X-Bowen-User": "ada@clay.example"}
    statuses = [
        (
            await world.http.post("/api/v1/search", json={"query": "a"}, headers=headers | {"X-Bowen-Run": run})
        ).status_code
        for run in (AWS, GITHUB, AWS)
    ]
    assert statuses == [200, 200, 429]
    assert {(row.end_user, row.run[:10]) for row in world.rows()} == {("ada@clay.example", "[redacted]")}


async def test_a_url_with_a_secret_is_read_whole_by_direct_alone_and_kept_nowhere(world, site):
    tavily = await world.add("tavily")
    signed = site.add(f"/report?key={AWS}", article("Kilns"))
    public = f"https://clay.example/?key={AWS}"
    body = {"urls": [signed, public, "https://clay.example/open"], "recording": "run"}
    reply = (await world.http.post("/api/v1/extract", json=body, headers=bearer(await world.token()))).json()
    assert [page["url"] for page in reply["results"]] == [signed, "https://clay.example/open"]
    assert [each["url"] for each in reply["failed"]] == [public]
    assert site.paths == [f"/report?key={AWS}"]
    assert [call.json["urls"] for call in tavily.calls] == [["https://clay.example/open"]]
    assert AWS not in repr(vars(world.rows()[0]))
    assert not RecordedCall.objects.exists()
    assert "not recorded" in reply["notes"][-1]
    await world.http.post("/api/v1/extract", json={"urls": [signed], "offset": 5})  # a later part takes any cached copy
    assert len(site.paths) == 2


async def test_naming_a_vendor_does_not_send_it_a_url_with_a_secret(world):
    tavily = await world.add("tavily")
    body = {"url": f"https://clay.example/{GITHUB}", "providers": ["tavily"], "fallback": False}
    reply = (await world.http.post("/api/v1/crawl", json=body)).json()
    assert "only the provider direct" in reply["failed"][0]["error"]
    assert tavily.calls == []


async def test_passed_on_fields_are_screened_however_long_or_deep(world):
    tavily = await world.add("tavily")
    deep = AWS
    for _ in range(100):
        deep = [deep]
    fields = {"query": "tides", "hint": "tides " * 10_000 + AWS, "deep": deep}
    await world.http.post("/tools/call?toolset=tavily", json={"tool": "search", "input": fields})
    assert tavily.calls[0].json["hint"].endswith("tides [redacted]")
    assert AWS not in repr(tavily.calls)


async def test_a_policy_that_cannot_be_read_refuses_its_calls(world):
    await world.add("tavily")
    await set_policy(world, "app", secrets="block")
    ClientPolicy.objects.update(terms=[{"pattern": "("}])
    Revision.bump(Revision.Topic.CLIENTS)
    await world.sync()
    assert (await refusal(world.search(client="app"))).status == 403
    assert (await world.search()).results
    await world.change(PolicySettings.load(), secrets="maybe")
    assert (await refusal(world.search(AWS))).status == 503
    assert world.rows()[-1].query == "[redacted]"


async def test_operations_limit_what_a_client_may_call_and_the_tools_that_it_sees(world):
    tavily = await world.add("tavily")
    headers, post = bearer(await world.token(operations=["search"])), world.http.post
    urls = {"urls": ["https://clay.example/"], "url": "https://clay.example/", "query": "tides"}
    for path in ("api/v1/context", "api/v1/extract", "api/v1/crawl", "compat/tavily/map", "compat/openwebui/load"):
        assert (await post(f"/{path}", json=urls, headers=headers)).status_code == 403
    call = await post("/tools/call?toolset=tavily", json={"tool": "extract", "input": urls}, headers=headers)
    assert (call.status_code, tavily.calls) == (403, [])
    assert [tool["name"] for tool in (await post("/tools/list", headers=headers)).json()["tools"]] == ["web_search"]
    assert (await post("/api/v1/search", json=urls, headers=headers)).status_code == 200

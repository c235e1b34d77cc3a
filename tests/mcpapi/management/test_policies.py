from balancer.models import Client, PolicySettings
from tests.support.credentials import admin_token, login
from tests.support.policy import AWS


async def test_the_installs_policy_is_a_section_of_the_settings_that_no_operator_changes(world):
    headers, change = admin_token(), {"policy": {"secrets": "block", "terms": [{"match": "falcon"}]}}
    assert (await world.http.patch("/api/v1/settings", json=change, headers=login("operator"))).status_code == 403
    policy = (await world.http.patch("/api/v1/settings", json=change, headers=headers)).json()["policy"]
    assert (policy["secrets"], policy["terms"]) == ("block", [{"match": "falcon", "action": "block"}])
    for bad in (
        {"secrets": "maybe"},
        {"terms": [{"match": "a", "pattern": "b"}]},
        {"terms": [{"match": "a", "action": "warn"}]},
        {"terms": [{"pattern": r"(a)\1"}]},
        {"terms": ["a"]},
        {"blocked_domains": ["not a domain"]},
    ):
        assert (await world.http.patch("/api/v1/settings", json={"policy": bad}, headers=headers)).status_code == 400
    assert PolicySettings.load().terms == policy["terms"]


async def test_a_clients_policy_is_added_changed_and_removed_by_its_name(world):
    await world.add("tavily")
    await world.token()
    Client.objects.create(name="root", is_admin=True)
    http, headers = world.http, login("operator")
    for client, status in (("app", 201), ("app", 400), ("nobody", 400), ("root", 403)):
        assert (await http.post("/api/v1/policies", json={"client": client}, headers=headers)).status_code == status
    await http.patch("/api/v1/policies/app", json={"terms": [{"match": "falcon", "action": "redact"}]}, headers=headers)
    await world.sync()
    assert (await world.search("falcon", client="app")).query == "[redacted]"
    assert (await http.delete("/api/v1/policies/app", headers=headers)).status_code == 204
    await world.sync()
    assert (await world.search("falcon", client="app")).query == "falcon"


async def test_the_audit_can_be_narrowed_to_policy_hits(world):
    await world.add("tavily")
    await world.search("tides")
    reply, headers = await world.search(AWS), admin_token()
    [row] = (await world.http.get("/api/v1/searches?policy=true", headers=headers)).json()["results"]
    assert row["id"] == reply.id
    assert row["options"]["policy"] == [{"rule": "secrets", "kind": "AWS key", "action": "redact", "field": "query"}]
    assert len((await world.http.get("/api/v1/searches", headers=headers)).json()["results"]) == 2

import pytest

from balancer.core.errors import SearchError
from balancer.models import Change, Client, ClientPolicy, PolicySettings
from tests.support.console import CLIENTS, staff
from tests.support.policy import AWS, CARD, set_policy

POLICY = "/admin/bowen_balancer/policysettings/"
OF_CLIENTS = "/admin/bowen_balancer/clientpolicy/"
TRY, HITS = "/admin/policy/try/", "/admin/policy/hits/"


async def test_the_policy_is_typed_as_lines_and_holds_once_saved(world):
    await world.add("tavily")
    admin = await staff(world)
    terms = "Block： Project Falcon\r\n\r\nredact: /PRJ-\\d+:x/"
    page = await admin.submit(POLICY, terms=terms, blocked_domains="*.Bad.example, https://中国.example/")
    assert page.errors == ""
    row = PolicySettings.load()
    assert row.terms == [{"match": "Project Falcon", "action": "block"}, {"pattern": r"PRJ-\d+:x", "action": "redact"}]
    assert row.blocked_domains == ["bad.example", "xn--fiqs8s.example"]
    changes = Change.objects.count()
    await admin.submit(POLICY)
    assert (PolicySettings.load().terms, Change.objects.count()) == (row.terms, changes)
    await world.sync()
    with pytest.raises(SearchError, match="install term 1"):
        await world.search("project falcon")


async def test_a_bad_rule_is_explained_and_what_was_typed_stays(world):
    admin = await staff(world)
    for field, typed, advice in (
        ("terms", "block: a\nredcat: b", "Term 2 must start with"),
        ("terms", "block: /(a/", "Term 1 cannot be used: missing )"),
        ("terms", "block: /a*/", "matches an empty text"),
        ("terms", "block: - -", "no letter or digit"),
        ("allowed_domains", "example.com/docs", "with no path"),
    ):
        page = await admin.submit(POLICY, **{field: typed})
        assert advice in page.errors
        assert page.fields()[field][0].strip() == typed
    assert PolicySettings.load().terms == []


async def test_an_operator_gives_a_client_a_policy_and_operations_but_not_an_admin_client(world):
    app, root = Client.objects.create(name="app"), Client.objects.create(name="root", is_admin=True)
    admin = await staff(world, "operator")
    assert (await admin.submit(f"{OF_CLIENTS}add/", client=root.pk)).errors
    assert (await admin.submit(f"{OF_CLIENTS}add/", client=app.pk, personal_data="block")).errors == ""
    await admin.submit(f"{CLIENTS}{app.pk}/change/", operations=["search", "context"])
    await world.sync()
    client = world.gateway.clients.named("app")
    assert (client.operations, client.policies[0].personal_data) == ({"search", "context"}, "block")
    await admin.post(f"{CLIENTS}{app.pk}/delete/", post="yes")
    assert not ClientPolicy.objects.exists()


async def test_trying_a_text_shows_what_would_be_sent_and_keeps_nothing(world):
    await set_policy(world, "app", personal_data="block", blocked_domains=["bad.example"])
    admin, text, app = await staff(world, "viewer"), f"<b>{AWS}</b> {CARD}", Client.objects.get(name="app").pk
    assert (await admin.post(TRY, text=text)).texts("#sent") == [f"<b>[redacted]</b> {CARD}"]
    for blocked, rule in ((text, "card number"), ("https://bad.example/", "Blocked domains")):
        [verdict] = (await admin.post(TRY, text=blocked, client=app)).texts("#verdict")
        assert "is refused" in verdict
        assert rule in verdict
    assert "No rule applies" in (await admin.post(TRY, text="tides")).text
    assert world.rows() == []


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("https://bad.example/a", "A search for it is sent"), ("tides site:bad.example", "The search is sent, but")],
)
async def test_trying_a_blocked_domain_tells_what_a_search_really_does(world, text, verdict):
    simulator = await world.add("tavily")
    await set_policy(world, blocked_domains=["bad.example"])
    [told] = (await (await staff(world, "viewer")).post(TRY, text=text)).texts("#verdict")
    reply = await world.search(text)
    assert verdict in told
    assert "Blocked domains" in told
    assert (len(simulator.calls), [each for each in reply.results if "bad.example/" in each.url]) == (1, [])


async def test_the_page_of_hits_lists_only_calls_that_a_rule_applied_to(world):
    await world.add("tavily")
    await world.search("tides")
    await world.search(f"kilns {AWS}")
    [row] = (await (await staff(world, "auditor")).get(HITS)).texts("#hits tbody tr")
    assert all(part in row for part in ("kilns [redacted]", "Redacted", "Secrets", "AWS key"))

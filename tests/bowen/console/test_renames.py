"""The admin and the API show each figure and row under its owner's present name."""

from datetime import UTC, datetime

from balancer.models import Client, Person, Team, Usage
from bowen.console.display import admin_url
from providers.models import ApiKey, Provider
from tests.support.audit_rows import store
from tests.support.console import HISTORY, SEARCHES, staff
from tests.support.credentials import admin_token
from tests.support.people import access_token, issuer, search  # noqa: F401


def link(page, text):
    return next(each.attributes["href"] for each in page.tree.css("#content a") if each.text().strip() == text)


async def test_a_renamed_provider_keeps_its_figures_and_its_searches(world):
    await world.add("tavily", price=0.25)
    reply = await world.search("tides")
    await world.change(Provider.objects.get(name="tavily"), name="main")
    admin = await staff(world)
    assert any(row.startswith("main") and "$0.25" in row for row in (await admin.get("/admin/")).texts("tbody tr"))
    assert "main" in (await admin.get(SEARCHES, provider="main")).texts("#searches td")
    assert (await admin.get(f"{SEARCHES}{reply.id}/change/")).texts("#renamed dd") == ["tavily → main"]


async def test_a_renamed_users_searches_are_still_theirs(world, issuer):  # noqa: F811
    await world.add("tavily")
    await search(world, access_token("ada"), "tides")
    await world.change((person := Person.objects.get()).user, username="lovelace")
    await search(world, access_token("ada2"), "another's")
    admin = await staff(world)
    page = await admin.get(link(await admin.get(admin_url(person)), "Their searches"))
    assert page.texts("#searches a") == ["tides"]


async def test_a_reused_name_lists_and_exports_only_its_own_and_links_to_its_earlier_holder(world):
    await world.add("tavily")
    for query in ("old", "new"):
        Client.objects.all().delete()
        await world.token("app")
        await world.search(query, client="app")
    admin = await staff(world)
    page = await admin.get(SEARCHES, client="app")
    assert page.texts("#searches a") == ["new"]
    assert (await admin.get(link(page, page.texts("#namesakes a")[0]))).texts("#searches a") == ["old"]
    file = await world.http.get("/api/v1/searches/export?format=jsonl&client=app", headers=admin_token())
    assert file.json()["query"] == "new"


async def test_the_dashboard_and_spend_mark_a_deleted_client(world):
    store(client="app", owners=f",client={Client.objects.create(name='app').pk},")
    Client.objects.all().delete()
    admin = await staff(world)
    for page in (await admin.get("/admin/"), await admin.get("/admin/spend/", by="client")):
        assert "app Deleted" in page.texts("td")


async def test_a_refused_call_leads_to_its_client_and_not_to_the_next_holder_of_the_name(world):
    client = Client.objects.create(name="app")
    store(outcome="refused", error="rate_limited: Wait.", provider="", called="", owners=f",client={client.pk},")
    await world.change(client, name="agent")
    await world.token("app")
    page = await (await staff(world)).get("/admin/")
    assert page.tree.css_first("#refused a").attributes["href"].startswith(admin_url(client))


async def test_usage_names_what_was_deleted(world):
    await world.add("tavily", price=0.25)
    await world.token("app")
    await world.search(client="app")
    await world.sync()
    hint = ApiKey.objects.get().hint
    ApiKey.objects.all().delete(), Client.objects.all().delete()
    await world.change(Provider.objects.get(name="tavily"), name="main")
    Usage.objects.create(scope="credits:117e", period="2026-03")

    page = await (await staff(world)).get(admin_url(Usage))
    rows = (await world.http.get("/api/v1/usage", headers=admin_token())).json()["results"]

    shown = set(page.texts("#result_list tbody th"))
    assert shown == {"All clients", "app Deleted", f"main {hint} Deleted", "A deleted key"}
    assert {row["deleted_subject"] for row in rows if not row["subject"]} == {"app", f"main {hint}", None}


async def test_the_history_names_the_teams_that_a_client_moved_between(world):
    first, second = Team.objects.create(name="lab"), Team.objects.create(name="desk")
    await world.change(Client.objects.create(name="app", team=first), team=second)
    first.delete()
    await world.change(second, name="support")
    assert "Team: lab → support" in (await (await staff(world)).get(HISTORY)).text
    rows = (await world.http.get("/api/v1/history", headers=admin_token())).json()["results"]
    assert [{"field": "team", "before": "lab", "after": "support"}] in [row["details"] for row in rows]


async def test_searching_the_history_for_a_name_finds_the_entries_from_before_it(world):
    await world.change(Client.objects.create(name="crawler"), name="agent")
    page = await (await staff(world)).get(HISTORY, q="agent")
    assert page.texts("#result_list .field-subject") == ["agent Client", "crawler Client"]


async def test_spend_has_a_total_for_each_month(world):
    for month, client, cost in ((2, "a", 1), (3, "a", 2), (3, "b", 4)):
        store(at=datetime(2026, month, 5, tzinfo=UTC), client=client, cost=cost)
    page = await (await staff(world)).get("/admin/spend/", by="client")
    assert list(zip(page.texts("#spend td:first-child"), page.texts("#spend td:nth-child(3)"), strict=True)) == [
        *(("2026-03", "$6.00"), ("b", "$4.00"), ("a", "$2.00")),
        *(("2026-02", "$1.00"), ("a", "$1.00")),
        ("Total", "$7.00"),
    ]
    months = (await world.http.get("/api/v1/stats?by=client", headers=admin_token())).json()["months"]
    assert [(each["month"], each["spend"]) for each in months] == [("2026-03", 6), ("2026-02", 1)]


async def test_spends_date_boxes_take_what_they_suggest(world):
    admin = await staff(world)
    boxes = (await admin.get("/admin/spend/")).tree.css("#content form input[placeholder]")
    suggested = {box.attributes["name"]: box.attributes["placeholder"] for box in boxes}
    assert (list(suggested), (await admin.get("/admin/spend/", **suggested)).errors) == (["since", "until"], "")

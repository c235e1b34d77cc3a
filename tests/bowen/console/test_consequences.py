"""A change that ends a token or deletes data says so first."""

from datetime import timedelta

from django.contrib.auth.models import Group
from django.utils import timezone

from balancer.backoffice.jobs.cleanup import clean_up
from balancer.models import AuditSettings, Change, Client, KeyCheck, Scene, SearchLog
from bowen.console.display import admin_url
from providers.models import ApiKey, Provider
from tests.support.console import AUDIT, CLIENTS, staff


async def test_a_retention_is_counted_before_and_recorded_after(world):
    await world.add("tavily")
    replies = await world.many(4)
    for reply, days in zip(replies, (40, 30, 19.5), strict=False):
        SearchLog.objects.filter(pk=reply.id).update(created_at=timezone.now() - timedelta(days=days))
    admin = await staff(world)
    page = await admin.submit(AUDIT, retention_days="35")
    assert "within an hour: 1," in page.texts("#consequences")[0]
    ticked = page.tree.css_first("[name=confirmed]").attributes["value"]
    page = await admin.save(page, retention_days="20", confirmed=ticked)  # what was confirmed is not what is sent
    assert "within an hour: 2," in page.texts("#consequences")[0]
    assert AuditSettings.load().retention_days is None
    assert "The settings were saved." in (await admin.confirm(page)).text
    clean_up()
    clean_up()
    [entry] = [change for change in Change.objects.all() if change.event == "retention"]
    assert (entry.who, SearchLog.objects.count()) == ("scheduler", 2)
    assert ("rows", "", "2") in entry.details


async def test_a_new_kind_says_where_the_keys_would_go(world):
    await world.add("tavily", keys=2)
    admin, row = await staff(world), Provider.objects.get(name="tavily")
    page = await admin.submit(admin_url(row), kind="exa", base_url="")
    assert "sent to Exa, at https://api.exa.ai, from now on: 2." in page.texts("#consequences")[0]
    assert Provider.objects.get(pk=row.pk).kind == "tavily"
    await admin.confirm(page)
    assert Provider.objects.get(pk=row.pk).kind == "exa"


async def test_the_page_for_a_new_token_says_what_ends_and_what_would_not_work(world):
    await world.token()
    admin, client = await staff(world), Client.objects.get()
    url = admin_url(client, "token")
    assert (await admin.get(url)).texts("[role=alert]") == []
    await admin.submit(url, grace="24")
    assert "A new token ends it at once." in (await admin.get(url)).texts("[role=alert]")[0]
    await world.change(client, expires_at=timezone.now())
    assert "has expired" in (await admin.get(url)).text
    assert "has expired" in (await admin.submit(url)).text


async def test_revoking_many_tokens_asks_first_and_leaves_out_an_admin_token(world):
    for name in ("app", "bot", "root"):
        await world.token(name, is_admin=name == "root")
    operator = await staff(world, "operator")
    page = await operator.post(CLIENTS, action="revoke", _selected_action=[each.pk for each in Client.objects.all()])
    assert "stop working at once: 2, held by app, bot." in page.text
    assert "only a superuser may change them: root." in page.text
    assert not Client.objects.filter(token_hash="").exists()
    await operator.save(page)
    assert [each.name for each in Client.objects.exclude(token_hash="")] == ["root"]
    page = await operator.post(CLIENTS, action="disable", _selected_action=Client.objects.get(name="root").pk)
    assert "may change them: root." in page.text and page.tree.css(f'a[href="{CLIENTS}"]')


async def test_a_deletion_says_what_depends_on_the_row(world):
    await world.add("tavily")
    await world.token(allowed_providers=["tavily"], defaults={"scene": "tech"})
    KeyCheck.objects.create(key=ApiKey.objects.get())
    admin, _ = await staff(world), await staff(world, "auditor")
    for row, said in {
        Scene.objects.get(name="auto"): "whenever no other fits",
        Scene.objects.get(name="tech"): "by default: 1 (app).",
        Group.objects.get(name="auditor"): "all that it allows: 1 (auditor).",
        Provider.objects.get(name="tavily"): "that they may use: 1 (app).",
        Client.objects.get(): "stop working at once: 1,",
    }.items():
        alone = await admin.get(admin_url(row, "delete"))
        listed = await admin.post(admin_url(type(row)), action="delete_selected", _selected_action=row.pk)
        assert said in alone.text and said in listed.text
        assert " object (" not in alone.text


async def test_one_change_to_a_provider_hides_no_other_from_the_confirmation(world):
    await world.add("tavily", private=True)
    row = Provider.objects.get(name="tavily")
    page = await (await staff(world)).submit(admin_url(row), private="", trusted="on", kind="exa", base_url="")
    said = page.texts("#consequences")[0]
    assert "Every client will be able to search it" in said
    assert "will see the questions and text of private sources" in said
    assert "sent to Exa" in said

import pytest
from django.contrib.auth.models import Permission, User

from balancer.models import AlertChannel, Change, RoutingSettings
from providers.models import Provider
from tests.support.console import CHANNELS, PROVIDERS, staff
from tests.support.webhook import Webhook

PROXY = "http://user:proxy-password@proxy.sim:3128"


async def test_a_provider_is_added_with_the_models_own_checks(world):
    admin = await staff(world, "operator")
    page = await admin.submit(f"{PROVIDERS}add/", kind="searxng", name="home", rate_limit="fast")
    assert "so it needs one" in page.text
    assert "Write a rate such as" in page.text
    await admin.submit(f"{PROVIDERS}add/", kind="searxng", name="home", base_url="http://home.sim")
    assert Provider.objects.get(name="home").base_url == "http://home.sim"


async def test_an_address_refused_for_holding_a_key_is_not_sent_back(world):
    address = "https://api.sim/?api_key=very-secret"
    page = await (await staff(world)).submit(f"{PROVIDERS}add/", kind="tavily", name="kept", base_url=address)
    assert "cannot hold a password" in page.text
    assert "very-secret" not in page.html
    assert (page.fields()["name"], page.fields()["base_url"]) == (["kept"], ["https://api.sim/"])


async def test_a_proxy_is_write_only_and_stays_until_it_is_removed(world):
    await world.add("tavily")
    admin, viewer, row = await staff(world), await staff(world, "viewer"), Provider.objects.get(name="tavily")
    url = f"{PROVIDERS}{row.pk}/change/"
    pages = [await admin.submit(url, new_proxy=PROXY, weight="heavy"), await admin.submit(url, new_proxy=PROXY)]
    pages.append(await admin.confirm(pages[-1]))
    pages += [await admin.submit(url, priority="4"), await admin.get(url), await viewer.get(url)]
    assert not any("proxy-password" in page.html for page in pages)
    assert "Through a proxy." in pages[-1].text
    row.refresh_from_db()
    assert (row.proxy, row.priority) == (PROXY, 4)
    await admin.submit(url, drop_proxy="on")
    assert Provider.objects.get(pk=row.pk).proxy == ""


async def test_where_keys_are_sent_takes_the_permission_to_manage_keys(world):
    await world.add("tavily")
    tuner, row = await staff(world, "viewer"), Provider.objects.get(name="tavily")
    User.objects.get(username="viewer").user_permissions.add(Permission.objects.get(codename="change_provider"))
    moved = {"base_url": "http://other.sim", "kind": "brave", "new_proxy": PROXY}
    await tuner.submit(f"{PROVIDERS}{row.pk}/change/", priority="9", **moved)
    row.refresh_from_db()
    assert (row.priority, row.base_url, row.kind, row.proxy) == (9, "http://tavily.sim", "tavily", "")


async def test_the_admin_says_that_bing_is_retired(world):
    await world.add("bing")
    admin = await staff(world, "viewer")
    for path in (PROVIDERS, f"{PROVIDERS}{Provider.objects.get(name='bing').pk}/change/"):
        assert "Microsoft retired this API" in (await admin.get(path)).text


async def test_settings_are_one_form_and_each_change_is_in_the_history(world):
    admin = await staff(world, "operator")
    await admin.submit("/admin/bowen_balancer/routingsettings/", deadline="7")
    assert RoutingSettings.load().deadline == 7
    page = await admin.get("/admin/bowen_balancer/routingsettings/1/history/")
    newest, *older = page.texts("#result_list tbody tr")
    assert "operator 127.0.0.1 Changed" in newest
    assert "Deadline: 20.0 → 7.0" in newest
    assert all("routing settings" in row.lower() for row in older), older


async def test_clearing_the_cache_empties_it_and_is_recorded(world):
    await world.add("tavily")
    await world.search("tides")
    page = await (await staff(world, "operator")).post("/admin/bowen_balancer/cachesettings/1/run/clear/")
    assert "Entries in this process 0" in page.text
    assert not (await world.search("tides")).cached
    assert [(change.event, change.who) for change in Change.objects.all()[:1]] == [("clear_cache", "operator")]


async def test_an_alert_channel_is_write_only_and_can_be_tested(world):
    admin, viewer = await staff(world, "operator"), await staff(world, "viewer")
    with Webhook() as hook:
        await admin.submit(f"{CHANNELS}add/", name="ops", new_url=f"{hook.url}hook-secret")
        url = f"{CHANNELS}{AlertChannel.objects.get().pk}/"
        pages = [await admin.submit(f"{url}change/", name="team"), await admin.post(f"{url}run/test/")]
        hook.status = 500
        pages += [
            await admin.post(f"{url}run/test/"),
            await admin.get(f"{url}change/"),
            await viewer.get(f"{url}change/"),
        ]
    assert hook.messages[0]["title"] == "Bowen: a test"
    assert "A test was sent to team." in pages[1].text
    assert "team did not take the test." in pages[2].text
    assert not any("hook-secret" in page.html or page.status != 200 for page in pages)


@pytest.mark.parametrize(
    ("demo", "url", "complaint"),
    [
        (False, "nonsense://hook-secret", "Apprise cannot read"),
        (True, "json://hook.sim/hook-secret", "takes no alert channel"),
    ],
)
async def test_a_channel_that_cannot_be_used_is_refused(world, settings, demo, url, complaint):
    settings.BOWEN_DEMO = demo
    page = await (await staff(world)).submit(f"{CHANNELS}add/", name="ops", new_url=url)
    assert complaint in page.text
    assert "hook-secret" not in page.html
    assert not AlertChannel.objects.exists()


async def test_usage_names_the_key_and_the_client(world):
    await world.add("tavily")
    await world.token("app", run_limit=5)
    await world.search(client="app", run="r1")
    await world.sync()
    rows = (await (await staff(world, "viewer")).get("/admin/bowen_balancer/usage/")).texts("#result_list tbody tr")
    for start in ("tavily tvly-", "app Searches 20", "app Searches in one run", "app Spend", "All clients Spend"):
        assert any(row.startswith(start) for row in rows), (start, rows)

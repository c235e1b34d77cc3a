"""Pages use the words of their forms and the reader's language, and lead to the next step."""

from django.utils.translation import trans_real

from balancer.backoffice.jobs.forecast import warn_of_shortfalls
from balancer.models import Alert, Change, Client, Usage
from bowen.console.display import admin_url
from providers.models import ApiKey, Provider
from tests.support.console import CACHE, HISTORY, KEYS, compile_translations, staff
from tests.support.credentials import admin_token


def link(page, text):
    return next(each.attributes["href"] for each in page.tree.css("#content a") if each.text().strip() == text)


async def test_the_history_is_filtered_by_date_and_event_and_uses_the_forms_words(world):
    await world.token()
    admin = await staff(world)
    Change.objects.update(timestamp="2020-05-05 10:00Z")
    await admin.submit(admin_url(Client.objects.get()), daily_limit="5", enabled=None, defaults='{"language": "zh"}')
    await world.change(Provider.objects.get(name="direct"), options={"note": "例"})
    await admin.post(f"{CACHE}1/run/clear/")

    async def rows(**filters):
        return (await admin.get(HISTORY, **filters)).texts("#result_list tbody tr")

    cleared, provider, client = await rows(since="2020-05-06")
    assert '{"note": "例"}' in provider
    assert "Searches a day: – → 5" in client and "Enabled: Yes → No" in client
    assert await rows(event="clear_cache") == [cleared]
    assert await rows(event="change", since="2020-05-06", q="app") == [client]
    assert all("2020-05-05" in row for row in await rows(until="2020-05-06"))
    assert "not a valid date" in (await admin.get(HISTORY, since="May")).errors and not await rows(since="May")


async def test_a_renamed_clients_searches_are_found_and_not_those_of_its_names_next_holder(world):
    await world.add("tavily")
    await world.token("app")
    await world.search("before", client="app")
    await world.change(client := Client.objects.get(), name="agent")
    await world.search("after", client="agent")
    await world.token("app")
    await world.search("another's", client="app")
    admin = await staff(world)
    page = await admin.get(link(await admin.get(admin_url(client)), "Its searches"))
    assert page.texts("#searches a") == ["after", "before"]


async def test_a_whole_key_finds_its_row_and_stays_out_of_the_address(world):
    await world.add("exa", keys=2)
    Provider.objects.get(name="exa").add_keys(["short-1", "short-2"])
    viewer, keys = await staff(world, "viewer"), list(ApiKey.objects.all())
    assert len({str(key) for key in keys}) == 4
    unknown = "tvly-" + "u" * 32
    for secret, found in [*((key.secret, [str(key)]) for key in keys), (unknown, [])]:
        for page in (await viewer.post(KEYS, q=secret), await viewer.get(KEYS, q=secret)):
            assert page.texts("#result_list .field-title") == found
            assert secret not in str(page.response.url) + page.html


async def test_a_rejected_key_is_replaced_with_its_limits(world):
    simulator = await world.add("brave", key_fields={"monthly_limit": 50, "label": "team"})
    admin, old = await staff(world, "operator"), ApiKey.objects.get()
    simulator.keys[old.secret].fault = "invalid"
    await world.many(1)
    await world.sync()
    await admin.submit(link(await admin.get(admin_url(old)), "Replace"), keys=simulator.new_key())
    rows = ApiKey.objects.values_list("enabled", "label", "monthly_limit")
    assert list(rows) == [(False, "team", 50), (True, "team", 50)]


async def test_usage_keeps_its_owner_when_a_key_joins_and_leaves_an_account(world):
    await world.add("tavily")
    await world.search()
    await world.sync()
    viewer, key, headers = await staff(world, "viewer"), ApiKey.objects.get(), admin_token()
    for account in ("team", ""):
        await world.change(key, account=account)
        assert "Deleted" not in (await viewer.get(admin_url(Usage))).text
        rows = (await world.http.get("/api/v1/usage?unit=credits", headers=headers)).json()["results"]
        assert {row["subject"] for row in rows} == {str(key), "tavily team"}


async def test_bowens_own_alerts_are_in_the_readers_language(world):
    compile_translations()
    trans_real._translations.clear()
    await world.add("tavily", monthly_limit=2)
    await world.many(2)
    await world.sync()
    warn_of_shortfalls()
    viewer = await staff(world, "viewer")
    viewer.http.headers["accept-language"] = "zh-CN"
    assert Alert.objects.get().detail.startswith("0 credits are left.")
    assert "剩余额度 0" in (page := await viewer.get(admin_url(Alert))).text
    assert link(page, str(key := ApiKey.objects.get())) == admin_url(key)


async def test_rows_that_cannot_be_loaded_are_named_in_the_readers_language(world):
    compile_translations()
    trans_real._translations.clear()
    await world.add("tavily", key_fields={"rate_limit": "fast"})
    await world.add("brave", reset_timezone="Mars/Olympus")
    viewer = await staff(world, "viewer")
    viewer.http.headers["accept-language"] = "zh-CN"
    [said] = (await viewer.get("/admin/")).texts("#attention")
    assert "服务商 brave 未使用：其时区无法识别。" in said and "tavily 的密钥" in said
    assert "not in use" not in said

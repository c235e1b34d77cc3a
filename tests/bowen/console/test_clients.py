import pytest
from django.contrib.sessions.models import Session

from balancer.models import Change, Client, Scene
from providers.models import Provider
from tests.support.console import CLIENTS, HISTORY, staff


async def status_with(world, token):
    await world.sync()
    reply = await world.http.post("/api/v1/search", json={"query": "tides"}, headers={"x-api-key": token})
    return reply.status_code


async def test_a_new_clients_token_is_shown_once_with_snippets_and_kept_nowhere(world):
    await world.add("tavily")
    admin = await staff(world, "operator")
    page = await admin.submit(f"{CLIENTS}add/", name="agent", daily_limit="10", allowed_providers="tavily")
    [token], client = page.texts("#token"), Client.objects.get()
    assert await status_with(world, token) == 200
    assert (client.daily_limit, client.allowed_providers) == (10, ["tavily"])
    snippets = page.texts("[id^=snippet-]")
    assert len(snippets) == 7
    assert all(token in text and "http://localhost/" in text for text in snippets)
    assert "no-store" in page.response.headers["cache-control"]
    later = [(await admin.get(path)).html for path in (CLIENTS, f"{CLIENTS}{client.pk}/change/", HISTORY)]
    kept = [str(page.response.headers), *(str(session.get_decoded()) for session in Session.objects.all())]
    assert not any(token in text for text in later + kept)
    assert set(admin.http.cookies) == {"bowen_session", "bowen_csrf"}


@pytest.mark.parametrize(("hours", "old_status"), [("0", 401), ("1", 200)])
async def test_an_old_token_lasts_for_its_grace(world, hours, old_status):
    await world.add("tavily")
    old, admin = await world.token(), await staff(world, "operator")
    [new] = (await admin.submit(f"{CLIENTS}{Client.objects.get().pk}/token/", grace=hours)).texts("#token")
    assert (await status_with(world, old), await status_with(world, new)) == (old_status, 200)
    await admin.post(f"{CLIENTS}{Client.objects.get().pk}/run/revoke/")
    assert await status_with(world, new) == 401


@pytest.mark.parametrize(
    ("field", "value", "complaint"),
    [
        ("toolset", "everything", "Use one of: default"),
        ("defaults", '{"mode": "best"}', "mode:"),
        ("defaults", "[", "valid JSON"),
        ("defaults", '{"providers": ["nobody"]}', "no such provider or scene: nobody"),
        ("defaults", '{"scene": "nowhere"}', "no such provider or scene: nowhere"),
        ("defaults", '{"country": "\\u0000"}', "cannot be stored"),
        pytest.param("defaults", "[" * 5000, "cannot be stored", id="deep"),
        pytest.param("defaults", "9" * 5000, "cannot be stored", id="digits"),
        ("expires_at", "soon", "valid date"),
    ],
)
async def test_a_bad_field_is_named_and_no_client_is_made(world, field, value, complaint):
    page = await (await staff(world)).submit(f"{CLIENTS}add/", name="agent", **{field: value})
    assert complaint in page.errors
    assert not Client.objects.exists()


async def test_saving_a_client_whose_only_provider_was_deleted_does_not_allow_the_rest(world):
    await world.add("tavily")
    await world.token(allowed_providers=["tavily"])
    Provider.objects.get(name="tavily").delete()
    await (await staff(world)).submit(f"{CLIENTS}{Client.objects.get().pk}/change/", daily_limit="3")
    assert Client.objects.get().allowed_providers == ["tavily"]


async def test_an_operator_can_neither_make_nor_touch_an_admin_token(world):
    await world.token("root", is_admin=True)
    operator, root = await staff(world, "operator"), Client.objects.get()
    await operator.submit(f"{CLIENTS}add/", name="mine", is_admin="on")
    assert not Client.objects.get(name="mine").is_admin
    for page in ("token", "run/revoke", "run/disable", "change", "delete"):
        assert (await operator.post(f"{CLIENTS}{root.pk}/{page}/", grace="0", post="yes")).status == 403
    for action in ("revoke", "disable", "delete_selected"):
        assert (await operator.post(CLIENTS, action=action, _selected_action=root.pk, post="yes")).status == 403
    stored = Client.objects.get(name="root")
    assert (stored.token_hash, stored.enabled) == (root.token_hash, True)


async def test_the_anonymous_client_gets_limits_and_no_token(world):
    await world.add("tavily")
    admin = await staff(world)
    await admin.submit(f"{CLIENTS}add/", name="anonymous", daily_limit="1")
    assert not Client.objects.get().token_hash
    assert [await status_with(world, ""), await status_with(world, "")] == [200, 429]
    await world.sync()
    assert "1 / 1" in (await admin.get(CLIENTS)).text


async def test_reloading_the_page_of_a_new_token_does_not_end_it(world):
    await world.add("tavily")
    await world.token()
    admin, path = await staff(world), f"{CLIENTS}{Client.objects.get().pk}/token/"
    form = (await admin.get(path)).fields() | {"grace": "0"}
    [token], again = (await admin.post(path, **form)).texts("#token"), await admin.post(path, **form)
    assert "None was made" in again.html and not again.texts("#token")
    assert await status_with(world, token) == 200


async def test_a_token_given_out_earlier_does_not_become_an_admin_token(world):
    await world.add("tavily")
    token = await world.token()
    admin = await staff(world)
    page = await admin.submit(f"{CLIENTS}{Client.objects.get().pk}/change/", is_admin="on")
    assert "stop working at once: 1, held by app" in page.texts("#consequences")[0]
    assert await status_with(world, token) == 200
    await admin.confirm(page)
    assert ("token_hash", "(hidden)", "") in Change.objects.first().details
    assert Client.objects.get().is_admin
    assert await status_with(world, token) == 401


async def test_clients_and_scenes_follow_a_renamed_provider(world):
    await world.add("exa")
    token = await world.token(allowed_providers=["exa"], defaults={"providers": ["exa"]})
    scene = Scene.objects.create(name="pottery", providers="brave, exa")
    await world.change(Provider.objects.get(name="exa"), name="neural")
    scene.refresh_from_db()
    assert (scene.providers, Client.objects.get().defaults) == ("brave, neural", {"providers": ["neural"]})
    assert await status_with(world, token) == 200

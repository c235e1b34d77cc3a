"""Settings that cannot work: refused by the admin and the API alike, and tolerated where they are already stored."""

import json

import pytest
from django.contrib.auth.models import User

from balancer.models import Client, Scene
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from bowen.console.display import admin_url
from providers.models import ApiKey, Provider
from tests.support.console import CLIENTS, KEYS, PROVIDERS, SCENES, staff
from tests.support.credentials import admin_token

PAGES = {"clients": CLIENTS, "scenes": SCENES, "providers": PROVIDERS}
UUID = "0b7c1d52-8a41-4d0e-9f57-3c1e6a9b2d44"


@pytest.mark.parametrize(
    ("rows", "fields", "complaint"),
    [
        ("scenes", {"providers": "brvae, tavily"}, "named “brvae”"),
        ("scenes", {"providers": "exa firecrawl"}, "named “exa firecrawl”"),
        ("scenes", {"providers": "direct"}, "named “direct”"),
        ("clients", {"allowed_providers": ["tavily"], "defaults": {"providers": ["duckduckgo"]}}, "not among"),
        ("clients", {"allowed_providers": ["tavily"], "defaults": {"mode": "free"}}, "allowed none"),
        ("clients", {"allowed_providers": ["tavily"], "defaults": {"mode": "answer"}}, "allowed none"),
        ("clients", {"defaults": {"mode": "free", "providers": ["tavily"]}}, "is not one"),
        ("clients", {"defaults": {"max_results": -3}}, "from 1 to 20, not -3"),
        ("clients", {"name": "QA-bot"}, "only in case from “qa-bot”"),
        ("clients", {"name": "Anonymous"}, "write “anonymous”"),
        ("providers", {"kind": "duckduckgo", "monthly_limit": 5}, "uses no credits"),
        ("providers", {"kind": "searxng", "base_url": "http://home.sim", "monthly_limit": 5}, "uses no credits"),
    ],
)
async def test_the_admin_and_the_api_refuse_the_same(world, rows, fields, complaint):
    await world.add("tavily")
    headers, fields = admin_token("qa-bot"), {"name": "new", **fields}
    typed = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in fields.items()}
    assert complaint in (await (await staff(world)).submit(f"{PAGES[rows]}add/", **typed)).errors
    assert (
        complaint in (await world.http.post(f"/api/v1/{rows}", json=fields, headers=headers)).json()["error"]["message"]
    )


async def test_a_scenes_providers_are_picked_in_order_and_their_case_is_mended(world):
    admin = await staff(world)
    await admin.submit(f"{SCENES}add/", name="pottery", providers=["exa", "brave"])
    scene = Scene.objects.get(name="pottery")
    assert (await admin.get(admin_url(scene))).fields()["providers"] == ["exa", "brave"]
    reply = await world.http.patch("/api/v1/scenes/pottery", json={"providers": "Brave,EXA"}, headers=admin_token())
    assert reply.json()["providers"] == "brave, exa"


async def test_what_is_already_stored_can_still_be_edited(world):
    scene = Scene.objects.create(name="pottery", providers="brvae")
    client = Client.objects.create(name="Anonymous", defaults={"max_results": -3})
    admin = await staff(world)
    await admin.submit(admin_url(scene), keywords="kiln")
    await admin.submit(admin_url(client), daily_limit="3")
    assert (Scene.objects.get(pk=scene.pk).keywords, Client.objects.get().daily_limit) == ("kiln", 3)


@pytest.mark.django_db
def test_a_file_with_such_a_setting_is_imported_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", UUID)
    (file := tmp_path / "bowen.yaml").write_text("providers:\n  duckduckgo: {monthly_limit: 5, priority: 7}")
    [warning] = import_settings(read_yaml(file), serving=False)
    assert "line 2, providers.duckduckgo.monthly_limit: This kind uses no credits" in warning
    assert (Provider.objects.get(name="duckduckgo").priority, ApiKey.objects.get().secret) == (7, UUID)


async def test_a_key_without_its_vendors_prefix_is_added_only_when_that_is_confirmed(world):
    admin, headers = await staff(world), admin_token()
    page = await admin.submit(f"{KEYS}add/", provider="tavily", keys=UUID)
    assert "start with “tvly-”" in page.texts("#consequences")[0] and UUID not in page.html
    body = {"provider": "brave", "keys": UUID}
    assert len((await world.http.post("/api/v1/keys", json=body, headers=headers)).json()["doubtful"]) == 1
    assert not ApiKey.objects.exists()
    await admin.confirm(page)
    await world.http.post("/api/v1/keys", json=body | {"any_prefix": True}, headers=headers)
    assert [key.secret for key in ApiKey.objects.all()] == [UUID, UUID]


async def test_the_only_superuser_stays_one(world):
    admin, user = await staff(world), User.objects.get()
    for box in ("is_superuser", "is_staff", "is_active"):
        assert "No other superuser" in (await admin.submit(admin_url(user), **{box: None})).errors
    assert "No other superuser" in (await admin.get(admin_url(user, "delete"))).text
    await admin.post(admin_url(user, "delete"), post="yes")
    await admin.post(admin_url(User), action="delete_selected", _selected_action=user.pk, post="yes")
    assert User.objects.filter(is_superuser=True, is_staff=True, is_active=True).exists()
    User.objects.create_superuser("second")
    await admin.submit(admin_url(user), is_superuser=None)
    assert not User.objects.get(pk=user.pk).is_superuser

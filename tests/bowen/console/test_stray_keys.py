"""A key pasted into a field that is stored in clear."""

import io

import pytest
from django.core.management import CommandError, call_command

from balancer.models import Change
from providers.models import ApiKey
from tests.support.console import KEYS, staff
from tests.support.credentials import admin_token
from tests.support.policy import made_up

KEY, OTHER = f"tvly-{made_up(32)}", f"tvly-{made_up(33)}"
REFUSAL = "This looks like a key"


@pytest.fixture
async def key(world):
    await world.add("tavily")
    return ApiKey.objects.get()


def stored_labels():
    return list(ApiKey.objects.values_list("label", flat=True))


async def test_the_admin_refuses_a_key_as_a_label_and_does_not_show_it_again(world, key):
    page = await (await staff(world)).submit(f"{KEYS}{key.pk}/change/", label=f"new: {KEY}")
    assert (REFUSAL in page.errors, KEY in page.html, stored_labels()) == (True, False, [""])


@pytest.mark.parametrize("field", ["label", "account"])
async def test_the_paste_form_refuses_the_pasted_key_in_another_field(world, key, field):
    page = await (await staff(world)).submit(f"{KEYS}add/", provider=key.provider_id, keys=KEY, **{field: KEY})
    assert (REFUSAL in page.errors, KEY in page.html, stored_labels()) == (True, False, [""])


async def test_the_api_refuses_a_key_as_a_new_keys_label(world, key):
    body = {"provider": "tavily", "keys": OTHER, "label": KEY}
    assert REFUSAL in (await world.http.post("/api/v1/keys", json=body, headers=admin_token())).text


async def test_the_api_refuses_a_key_as_a_changed_label(world, key):
    reply = await world.http.patch(f"/api/v1/keys/{key.pk}", json={"label": key.secret}, headers=admin_token())
    assert REFUSAL in reply.text


async def test_the_command_refuses_a_key_as_a_label(key, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(OTHER))
    with pytest.raises(CommandError, match=f"--label: {REFUSAL}"):
        call_command("key", "add", "tavily", label=KEY)


@pytest.mark.parametrize("label", ["prod-2026-q3-TeamAlpha1-research", "ada.lovelace1815@clay.example", "研发组备用"])
async def test_an_ordinary_label_is_taken(world, key, label):
    await (await staff(world)).submit(f"{KEYS}{key.pk}/change/", label=label)
    assert stored_labels() == [label]


async def test_a_key_in_a_stored_label_is_never_shown(world, key):
    ApiKey.objects.update(label=KEY)
    admin = await staff(world)
    shown = [(await admin.get(path)).html for path in ("/admin/", KEYS, f"{KEYS}{key.pk}/change/")]
    shown.append((await world.http.get("/api/v1/keys", headers=admin_token())).text)
    assert KEY not in "".join(shown)


async def test_a_key_in_a_stored_label_is_a_warning_on_the_dashboard(world, key):
    ApiKey.objects.update(label=KEY)
    assert "Its stored label holds a key" in (await (await staff(world)).get("/admin/")).text


async def test_saving_removes_a_key_from_a_stored_label_without_putting_it_in_the_history(world, key):
    ApiKey.objects.update(label=KEY)
    await (await staff(world)).submit(f"{KEYS}{key.pk}/change/")
    assert KEY not in f"{stored_labels()} {list(Change.objects.values())}"

"""A form or a PUT that leaves the guards out loosens none of them."""

from datetime import UTC, datetime

import pytest
from django.apps import apps

from balancer.core.guards import GUARDS, guards_of
from balancer.models import AuditSettings, Client, ClientPolicy, RoutingSettings, Team
from bowen.console.display import admin_url
from providers.models import Provider
from tests.support.console import staff
from tests.support.credentials import admin_token

RULES = {"secrets": "block", "terms": [{"match": "a, b", "action": "block"}], "allowed_domains": ["a.example"]}


def provider():
    limits = {"rate_limit": "1/s", "monthly_limit": 5, "price": 0.001, "options": {"index": "pages"}}
    row = Provider.objects.create(name="wiki", kind="meilisearch", base_url="http://wiki.sim", private=True, **limits)
    return row, {"weight": 2}, "providers/wiki"


def team():
    limits = {"monthly_budget": 5, "member_daily_limit": 5, "allowed_providers": ["direct"], "own_cache": True}
    return Team.objects.create(name="lab", **limits, **RULES), {"name": "labs"}, "teams/lab"


def client():
    limits = {"rate_limit": "1/s", "daily_limit": 5, "monthly_budget": 5, "operations": ["search"]}
    limits |= {"team": team()[0], "expires_at": datetime(2040, 1, 1, tzinfo=UTC), "allowed_providers": ["direct"]}
    return Client.objects.create(name="app", **limits), {"toolset": "minimal"}, "clients/app"


def client_policy():
    row = ClientPolicy.objects.create(client=client()[0], **RULES)
    return row, {"personal_data": "block"}, "policies/app"


def routing():
    return RoutingSettings.objects.update_or_create(pk=1, defaults={"monthly_budget": 5})[0], {"retry_count": 1}, ""


def audit():
    row = AuditSettings.objects.update_or_create(pk=1, defaults={"privacy": "none", "retention_days": 9})[0]
    return row, {"allow_recordings": True}, ""


def stored(row, change):
    row = type(row).objects.get(pk=row.pk)
    return {name: getattr(row, name) for name in (*guards_of(row), *change)}


@pytest.mark.parametrize("make", [provider, team, client, client_policy, routing, audit])
async def test_a_form_that_leaves_guards_out_keeps_them(world, make):
    (row, change, _), admin = make(), await staff(world)
    expected = stored(row, change) | change
    shown = (await admin.get(admin_url(row))).fields()
    rest = {name: value for name, value in shown.items() if name not in (*guards_of(row), "opened")}
    await admin.post(admin_url(row), **rest | change)
    assert stored(row, change) == expected


@pytest.mark.parametrize("make", [provider, team, client, client_policy])
async def test_a_put_that_leaves_guards_out_keeps_them(world, make):
    (row, change, path), headers = make(), admin_token()
    expected = stored(row, change) | change
    shown = (await world.http.get(f"/api/v1/{path}", headers=headers)).json()
    required = {name: shown[name] for name in ("name", "kind", "client") if name in shown}
    await world.http.put(f"/api/v1/{path}", json=required | change, headers=headers)
    assert stored(row, change) == expected


async def test_unticking_a_box_on_the_page_lifts_its_guard(world):
    row, *_ = team()
    await (await staff(world)).submit(admin_url(row), own_cache=None)
    assert not Team.objects.get().own_cache


def test_every_guard_is_a_field_of_its_model():
    models = {model._meta.model_name: model for model in apps.get_models()}
    assert [(name, field) for name in GUARDS for field in GUARDS[name] if not hasattr(models[name], field)] == []

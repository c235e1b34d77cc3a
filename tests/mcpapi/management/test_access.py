from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from balancer.models import AuditSettings, CacheSettings, Client
from providers.models import Provider
from tests.support.credentials import bearer, login


def code(response):
    return response.status_code, response.json()["error"]["code"]


async def test_a_wrong_token_is_401_beside_a_login_and_on_open_routes(world, api):
    wrong = login("superuser") | bearer("bw-wrong")
    for path in ("/api/v1/providers", "/api/schema", "/api/docs", "/api/nothing", "/admin/keys"):
        response = await world.http.get(path, headers=wrong)
        assert code(response) == (401, "invalid_token")
        assert response.headers["www-authenticate"] == "Bearer"


async def test_a_token_is_taken_in_each_header(world, api):
    token = api.headers["Authorization"].split()[1]
    for headers in ({"Authorization": token}, {"X-API-Key": token}):
        assert (await world.http.get("/api/v1/keys", headers=headers)).status_code == 200


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"token_hash": ""}, 401),
        ({"enabled": False}, 401),
        ({"expires_at": timezone.now()}, 401),
        ({"is_admin": False}, 403),
    ],
)
async def test_an_admin_token_stops_at_once(world, api, fields, status):
    await world.sync()
    Client.objects.update(**fields)  # unannounced, so that the gateway's snapshot still holds the token
    assert (await api.get("/api/v1/keys")).status_code == status


async def test_an_old_admin_token_lasts_for_its_grace(world, api):
    Client.objects.get().issue_token(timedelta(hours=1))
    assert (await api.get("/api/v1/keys")).status_code == 200
    Client.objects.update(old_token_until=timezone.now())
    assert (await api.get("/api/v1/keys")).status_code == 401


async def test_a_login_needs_the_csrf_token_to_write_and_must_be_staff(world, api):
    headers = login("operator")
    assert code(await world.http.post("/admin/cache/clear", headers={"Cookie": headers["Cookie"]})) == (
        403,
        "csrf_failed",
    )
    behind_a_proxy = headers | {"Authorization": "Basic dXNlcjpwYXNz"}
    assert (await world.http.post("/admin/cache/clear", headers=behind_a_proxy)).status_code == 200
    assert (await world.http.get("/api/v1/keys", headers=login("operator", is_staff=False))).status_code == 403


async def test_an_operator_cannot_raise_their_own_access(world, api):
    async def status(method, path, **body):
        return (await world.http.request(method, f"/api/v1/{path}", json=body, headers=operator)).status_code

    operator = login("operator")
    assert await status("POST", "clients", name="mine", is_admin=True) == 403
    assert await status("POST", "clients", name="mine", is_admin=False) == 201
    assert await status("PATCH", "clients/mine", is_admin=True) == 403
    assert await status("POST", "clients/root/token") == 403
    assert await status("DELETE", "clients/root/token") == 403
    assert await status("PATCH", "clients/root", is_admin=False) == 403
    assert await status("DELETE", "clients/root") == 403
    assert await status("PATCH", "settings", cache={"ttl": 1}, audit={"retention_days": 1}) == 403

    assert list(Client.objects.filter(is_admin=True).values_list("name", flat=True)) == ["root"]
    assert (AuditSettings.load().retention_days, CacheSettings.load().ttl) == (None, 300)
    assert (await api.get("/api/v1/keys")).status_code == 200


async def test_where_keys_go_takes_the_permission_to_manage_keys(world, api):
    await world.add("tavily")
    tuner = login("viewer", permissions=["change_provider", "delete_provider"])
    for field, value in {"base_url": "http://other.sim", "kind": "brave", "proxy": "http://other.sim:1"}.items():
        response = await world.http.patch("/api/v1/providers/tavily", json={field: value}, headers=tuner)
        assert (response.status_code, response.json()["error"]["field"]) == (403, field)
    assert (await world.http.delete("/api/v1/providers/tavily", headers=tuner)).status_code == 403

    as_read = (await api.get("/api/v1/providers/tavily")).json()
    assert (await world.http.put("/api/v1/providers/tavily", json=as_read | {"priority": 7}, headers=tuner)).is_success
    assert Provider.objects.values_list("priority", "base_url").get(name="tavily") == (7, "http://tavily.sim")


async def test_every_error_has_the_one_shape(world, api, monkeypatch):
    assert code(await api.get("/api/v2/anything")) == (404, "not_found")
    assert code(await world.http.post("/api")) == (404, "not_found")
    assert code(await api.get("/api/v1/keys/99999999999999999999999")) == (404, "not_found")
    assert code(await api.get("/api/v1/providers/nobody")) == (404, "not_found")
    assert code(response := await api.delete("/api/v1/settings")) == (405, "method_not_allowed")
    assert response.headers["allow"] == "GET, HEAD, PATCH"
    assert code(await api.post("/api/v1/clients", content=b"{")) == (400, "invalid_request")
    assert code(await api.post("/api/v1/clients", json=["name"])) == (400, "invalid_request")
    assert code(await api.get("/api/v1/keys?" + "a=1&" * 2000)) == (400, "invalid_request")

    def unavailable():
        raise OperationalError

    monkeypatch.setattr(CacheSettings, "load", unavailable)
    assert code(await api.get("/api/v1/settings")) == (503, "database_unavailable")

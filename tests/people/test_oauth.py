import asyncio
import json
import logging
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_network

import pytest
from django.apps import apps as django_apps
from django.db.models import F
from django.utils import timezone

from balancer.core.log_writer import STDERR
from balancer.models import App, Grant, Person, Token
from balancer.people import known_tokens
from balancer.people.tokens import delete_expired, new_token
from mcpapi.oauth import apps
from providers.direct import fetch
from tests.proxies.certificates import PrivateCa
from tests.support.console import Page, staff
from tests.support.credentials import admin_token, bearer
from tests.support.people import RETURN_TO, OAuthApp, access_token, search, sign_in
from tests.support.receivers import Receiver

WELL_KNOWN = ["oauth-protected-resource", "oauth-protected-resource/mcp", "oauth-authorization-server"]


@pytest.fixture
async def ada(world, issuer):
    await world.add("tavily")
    return (await sign_in(world, issuer))[0]


@pytest.fixture
async def app(world, issuer):
    return await OAuthApp.register(world)


@pytest.mark.parametrize("name", [*WELL_KNOWN, "openid-configuration"])
async def test_while_it_is_off_discovery_is_404_in_json(world, name):
    response = await world.http.get(f"/.well-known/{name}")
    assert (response.status_code, response.json()["error"]["code"]) == (404, "not_found")
    assert (await world.http.post("/mcp", headers=bearer("wrong"))).headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("prefix", ["", "/tools/bowen"])
async def test_a_401_leads_to_metadata_that_any_page_may_read(world, issuer, settings, prefix):
    settings.BOWEN_PUBLIC_URL = base = f"http://localhost{prefix}"
    http, page = world.client_for(on_loopback=True), {"origin": "https://app.example"}
    link = (await http.post(f"{base}/mcp")).headers["www-authenticate"].split('resource_metadata="')[1].split('"')[0]
    for url in (link, f"/.well-known/oauth-protected-resource{prefix}/mcp"):
        resource = (await http.get(url, headers=page)).json()
        assert (resource["resource"], resource["authorization_servers"]) == (f"{base}/mcp", [base])
    server = (await http.get(f"/.well-known/oauth-authorization-server{prefix}", headers=page)).json()
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (base, ["S256"])
    for url in (link, server["registration_endpoint"], server["token_endpoint"]):
        allowed = (await http.options(url, headers=page)).headers
        assert (allowed["access-control-allow-origin"], "access-control-allow-credentials" in allowed) == (
            page["origin"],
            False,
        )
    assert (await http.get(server["authorization_endpoint"], headers=page)).status_code == 403


async def test_the_whole_flow_names_the_person_and_the_app_and_keeps_no_token(world, issuer, app, capfd):
    await world.add("tavily")
    logging.getLogger().setLevel(logging.DEBUG)  # as BOWEN_LOG_LEVEL=debug would, at the most
    login = Page(await world.http.get(app.url(), follow_redirects=True))
    assert login.texts("a.bw-primary") == ["Log in with single sign-on"]
    browser, consent = await sign_in(world, issuer, next=app.url())
    assert all(each in consent.text for each in ("Editor", "ada", RETURN_TO))
    assert consent.response.headers["x-frame-options"] == "DENY"

    _, answer = await app.consent(browser, scope="offline_access openid")
    tokens = (await app.trade(answer["code"])).json()
    reply = await search(world, tokens["access_token"], **{"X-Bowen-User": "lars"})
    logging.getLogger().setLevel(logging.WARNING)
    assert (answer["state"], answer["iss"], tokens["scope"], reply.status_code) == (
        "s",
        "http://localhost",
        "search",
        200,
    )
    assert (world.rows()[0].client, world.rows()[0].end_user) == ("app:Editor", "ada")
    STDERR.wait_until_written()
    kept = repr([[list(model._base_manager.values()) for model in django_apps.get_models()], capfd.readouterr()])
    assert [each for each in (answer["code"], tokens["access_token"], tokens["refresh_token"]) if each in kept] == []
    assert [(await search(world, each)).status_code for each in (answer["code"], tokens["refresh_token"])] == [401] * 2


@pytest.mark.parametrize(
    ("registered", "used", "allowed"),
    [
        (["http://127.0.0.1/"], "http://127.0.0.1:50123/", True),
        (["http://127.0.0.1/"], "http://127.0.0.1:50123", True),
        (["http://localhost/callback", "https://app.example/cb"], "http://localhost:50123/callback", True),
        (["http://localhost/callback", "https://app.example/cb"], "https://app.example/cb", True),
        (["cursor://editor/oauth"], "cursor://editor/oauth", True),
        (["https://app.example/cb"], "https://app.example:444/cb", False),
        (["https://app.example/cb"], "https://app.example/cb/../x", False),
        (["https://app.example/cb"], "https://app.example.evil.example/cb", False),
        (["http://localhost/callback"], "http://localhost:1/other", False),
        (["http://localhost/callback"], "http://evil.example@localhost/callback", False),
        (["http://localhost/callback"], "http://localhost:x/callback", False),
    ],
)
async def test_only_a_registered_return_address_gets_the_browser(world, ada, registered, used, allowed):
    app = await OAuthApp.register(world, redirect_uris=registered)
    response, answer = await app.consent(ada, redirect_uri=used)
    if allowed:
        assert response.headers["location"].startswith(used)
        assert (await app.trade(answer["code"], redirect_uri=used)).status_code == 200
    else:
        assert (response.status_code, "location" in response.headers) == (400, False)


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge": "é" * 43}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://another.example/mcp"}, "invalid_target"),
        ({"button": "deny"}, "access_denied"),
    ],
)
async def test_a_request_that_is_refused_gets_no_code(ada, app, changes, error):
    _, answer = await app.consent(ada, **changes)
    assert (answer["error"], answer["state"], "code" in answer, Grant.objects.count()) == (error, "s", False, 0)


async def test_an_error_leads_to_no_site_that_the_person_has_not_allowed(world, ada, app):
    site = "https://app.example/back"
    hosted = await type(app).register(world, redirect_uris=[site])

    response, _ = await hosted.consent(ada, redirect_uri=site, response_type="token")
    assert (response.status_code, "location" in response.headers) == (400, False)

    await hosted.consent(ada, redirect_uri=site)
    _, answer = await hosted.consent(ada, redirect_uri=site, response_type="token")
    assert answer["error"] == "unsupported_response_type"


async def test_consent_needs_the_pages_own_form(ada, app):
    assert (await ada.http.post(app.url(), data={"allow": "1"})).status_code == 403
    assert (await ada.http.get(app.url(allow="1"))).status_code == 200
    assert not Grant.objects.exists()


@pytest.mark.parametrize("resource", ["http://localhost/mcp/", "http://localhost", None])
async def test_the_resource_may_have_a_slash_or_be_left_out(ada, app, resource):
    _, answer = await app.consent(ada, resource=resource)
    assert (await app.trade(answer["code"], resource=resource)).status_code == 200


async def test_a_code_works_once_for_its_own_app_verifier_and_address(world, ada, app):
    other, code = await OAuthApp.register(world), (await app.consent(ada))[1]["code"]
    for wrong in (
        {"code_verifier": "w" * 43},
        {"code_verifier": None},
        {"client_id": other.client_id},
        {"client_id": "\0"},
        {"redirect_uri": "http://127.0.0.1:1/callback"},
        {"resource": "https://another.example/mcp"},
        {"grant_type": "client_credentials"},
    ):
        assert (await app.trade(code, **wrong)).status_code in (400, 401), wrong
    tokens = (await app.trade(code)).json()
    assert (await search(world, tokens["access_token"])).status_code == 200
    assert (await app.trade(code)).json()["error"] == "invalid_grant"
    await world.sync()
    assert (await search(world, tokens["access_token"])).status_code == 401


async def test_what_has_expired_or_is_for_another_address_is_refused(world, ada, app, settings):
    tokens, (_, answer) = await app.connect(ada), await app.consent(ada)
    assert (await search(world, tokens["access_token"])).status_code == 200
    world.skip(3601)
    assert (await search(world, tokens["access_token"])).status_code == 401
    world.skip(-3601)
    settings.BOWEN_PUBLIC_URL = "http://localhost:81"
    assert [(await search(world, (await app.refresh(tokens)).json().get("access_token", "x"))).status_code] == [401]
    world.gateway.people.forget(None)
    assert (await search(world, tokens["access_token"])).status_code == 401
    settings.BOWEN_PUBLIC_URL = "http://localhost"
    Token.objects.update(expires_at=timezone.now())
    assert [(await each).json()["error"] for each in (app.trade(answer["code"]), app.refresh(tokens))] == [
        "invalid_grant"
    ] * 2


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post"])
async def test_an_app_with_a_secret_must_show_it(world, ada, method):
    app = await OAuthApp.register(world, token_endpoint_auth_method=method)
    code = (await app.consent(ada))[1]["code"]
    assert [(await app.trade(code, client_secret=each)).status_code for each in (None, "wrong")] == [401, 401]
    shown = (
        {"auth": (app.client_id, app.secret), "client_id": None} if "basic" in method else {"client_secret": app.secret}
    )
    assert (await app.trade(code, **shown)).status_code == 200


async def test_two_refreshes_at_once_both_work_and_a_late_one_ends_the_connection(world, ada, app):
    first = await app.connect(ada)
    twins = [
        each.json() for each in await asyncio.gather(app.refresh(first), app.refresh(first, scope="offline_access"))
    ]
    assert [(await search(world, each["access_token"])).status_code for each in twins] == [200, 200]
    assert len({each["refresh_token"] for each in (first, *twins)}) == 3
    latest = (await app.refresh(twins[0])).json()

    Token.objects.update(used_at=F("used_at") - timedelta(seconds=30))
    assert (await app.refresh(twins[1])).json()["error"] == "invalid_grant"
    await world.sync()
    assert ((await search(world, latest["access_token"])).status_code, (await app.refresh(latest)).status_code) == (
        401,
        400,
    )


@pytest.mark.parametrize(
    "way", ["app revokes", "revoke person", "revoke app", "person off", "app off", "user off", "user deleted"]
)
async def test_each_way_of_ending_access_reaches_a_process_that_remembers_the_token(world, ada, app, way):
    tokens, operator, person = await app.connect(ada), await staff(world, "operator"), Person.objects.get()
    bystander = access_token("lars")
    await world.sync()
    assert (await search(world, tokens["access_token"])).status_code == 200
    pk = App.objects.get(client_id=app.client_id).pk
    await {
        "app revokes": lambda: app.http.post(
            "/oauth/revoke", data={"token": tokens["refresh_token"], "client_id": app.client_id}
        ),
        "revoke person": lambda: operator.post(f"/admin/bowen_balancer/person/{person.pk}/run/revoke/"),
        "revoke app": lambda: world.http.post(f"/api/v1/apps/{pk}/revoke", headers=admin_token()),
        "person off": lambda: world.http.patch(
            f"/api/v1/people/{person.pk}", json={"enabled": False}, headers=admin_token()
        ),
        "app off": lambda: operator.post(f"/admin/bowen_balancer/app/{pk}/run/disable/"),
        "user off": lambda: world.change(person.user, is_active=False),
        "user deleted": lambda: asyncio.sleep(0, person.user.delete()),
    }[way]()
    await world.sync()
    assert [(await search(world, each)).status_code for each in (tokens["access_token"], bystander)] == [401, 200]
    assert (await app.refresh(tokens)).is_error


async def test_a_token_is_looked_up_once_and_a_made_up_one_never(world, issuer, monkeypatch):
    await world.add("tavily")
    token, unknown, looked_up, load = access_token("ada"), new_token(Token.Kind.ACCESS), [], known_tokens.load_holder
    monkeypatch.setattr(known_tokens, "load_holder", lambda key: looked_up.append(key) or load(key))
    await world.sync()
    assert {(await search(world, token)).status_code for _ in range(20)} == {200}
    access_token("lars")  # another person's change
    await world.sync()
    await search(world, token)
    assert len(looked_up) == 1
    made_up = [each for number in range(50) if (each := f"{token[:10]}{number:02}{token[12:]}") != token]
    assert {
        each.status_code for each in await asyncio.gather(*(search(world, t) for t in made_up + [unknown] * 50))
    } == {401}
    assert len(looked_up) <= 1 + 4  # as many as may be read at once


@pytest.mark.parametrize(
    "metadata",
    [
        *({"redirect_uris": [uri]} for uri in ("http://app.example/", "javascript:alert(1)", "https://a.example/#x")),
        *({"redirect_uris": uris} for uris in ([], "https://a.example/", ["/relative"], ["https://[/"], ["a:\n"])),
        {"redirect_uris": [RETURN_TO], "grant_types": ["client_credentials"]},
        {"redirect_uris": [RETURN_TO], "token_endpoint_auth_method": "private_key_jwt"},
        {"redirect_uris": [RETURN_TO], "logo_uri": "x" * 40_000},
        [],
    ],
)
async def test_a_bad_registration_is_refused_in_the_standards_form(world, issuer, metadata):
    response = await world.http.post("/oauth/register", json=metadata)
    assert (response.status_code, response.json().keys(), App.objects.count()) == (
        400,
        {"error", "error_description"},
        0,
    )


async def test_registrations_are_limited_and_tidied(world, ada, app, monkeypatch):
    await app.connect(ada)
    monkeypatch.setattr(apps, "REGISTRATIONS_AN_HOUR", 2)
    monkeypatch.setattr(apps, "MAX_UNUSED_APPS", 3)

    async def register(address):
        headers = {"x-forwarded-for": address}
        return (
            await world.http.post("/oauth/register", json={"redirect_uris": [RETURN_TO]}, headers=headers)
        ).status_code

    assert [await register(f"192.0.2.{last}") for last in (1, 1, 1, 2, 2)] == [201, 201, 429, 201, 201]
    assert App.objects.count() == 1 + 3
    App.objects.update(created_at=timezone.now() - timedelta(days=2))
    delete_expired()
    assert App.objects.get().client_id == app.client_id
    Token.objects.update(expires_at=timezone.now())
    delete_expired()
    assert (Token.objects.count(), Grant.objects.count(), App.objects.count()) == (0, 0, 1)


class DocumentServer(Receiver):
    def __init__(self, ca, **fields):
        self.asked, server = [], self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.asked.append(self.path)
                document = {
                    "client_id": f"{server.url}/app.json",
                    "client_name": "Hosted",
                    "redirect_uris": [RETURN_TO],
                    **fields,
                }
                self.send_response(302 if self.path == "/moved" else 200)
                self.send_header("Location", "/app.json")
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", len(body := json.dumps(document).encode()))
                self.end_headers()
                self.wfile.write(body)

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket = ca.server_context().wrap_socket(self._server.socket, server_side=True)
        self.url = f"https://localhost:{self._server.server_port}"


@pytest.fixture
def public_loopback(tmp_path, monkeypatch):
    """A CA that Bowen trusts, for a document server on loopback that stands for a public one."""

    async def as_if_public(*_, **__):
        return ["127.0.0.1"]

    monkeypatch.setattr(fetch, "vetted_addresses", as_if_public)
    monkeypatch.setenv("SSL_CERT_FILE", str((ca := PrivateCa(tmp_path)).ca_file))
    return ca


def prefers_a_signed_assertion(*methods):
    return {"token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": methods}


async def test_an_app_that_prefers_private_key_jwt_and_also_has_none_connects(world, ada, public_loopback):
    with DocumentServer(public_loopback, **prefers_a_signed_assertion("none", "private_key_jwt")) as site:
        app = OAuthApp(world.http, f"{site.url}/app.json")
        tokens = (await app.refresh(await app.connect(ada))).json()
    assert (await search(world, tokens["access_token"])).status_code == 200


async def test_an_app_that_has_only_private_key_jwt_is_refused_by_that_field(world, ada, public_loopback):
    with DocumentServer(public_loopback, **prefers_a_signed_assertion("private_key_jwt")) as site:
        page = await ada.get(OAuthApp(world.http, f"{site.url}/app.json").url())
    assert (page.status, "token_endpoint_auth_method" in page.text) == (400, True)


async def test_a_metadata_document_stands_for_a_registration_but_only_at_a_public_address(
    world, ada, settings, tmp_path, monkeypatch
):
    async def as_if_public(*_, **__):
        return ["127.0.0.1"]

    settings.BOWEN_FETCH_ALLOW, ca = [ip_network("127.0.0.0/8"), ip_network("::1")], PrivateCa(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(ca.ca_file))
    with DocumentServer(ca) as site:
        app = OAuthApp(world.http, f"{site.url}/app.json")
        assert ("private or reserved" in (await ada.get(app.url())).text, site.asked) == (True, [])

        monkeypatch.setattr(fetch, "vetted_addresses", as_if_public)
        await world.http.get(app.url())  # by someone who has not logged in
        assert site.asked == []
        assert "Hosted asks" in (page := await ada.get(app.url())).text
        assert "published by localhost" in page.text
        assert (await search(world, (await app.connect(ada))["access_token"])).status_code == 200
        for path, cause in {"/moved": "it redirects", "/other.json": "another client_id"}.items():
            assert cause in (await ada.get(OAuthApp(world.http, site.url + path).url())).text
        assert site.asked == ["/app.json", "/moved", "/other.json"]

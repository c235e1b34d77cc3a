"""People who sign in, and the OAuth flow as an app goes through it."""

import secrets
from datetime import timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from django.contrib.auth.models import User

from balancer.models import App, Person, SignInSettings, Token
from balancer.people.holders import resource_url
from balancer.people.tokens import connect_app, new_token, store_token
from tests.support.console import Page, Staff
from tests.support.credentials import bearer
from tests.support.issuer import AUDIENCE, CLIENT_ID, CLIENT_SECRET, Issuer, s256

RETURN_TO = "http://127.0.0.1:7777/callback"


def switch_on_oauth(settings):
    settings.BOWEN_PUBLIC_URL, settings.BOWEN_OAUTH, settings.BOWEN_PEOPLE = "http://localhost", True, True


@pytest.fixture
async def issuer(world, settings, monkeypatch, tmp_path):
    """Single sign-on and OAuth are on, and the group `staff` may come in."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))  # or each call to the issuer loads every root certificate
    with Issuer() as issuer:
        switch_on_oauth(settings)
        settings.BOWEN_OIDC_ISSUER, settings.BOWEN_JWT_AUDIENCE = issuer.url, AUDIENCE
        settings.BOWEN_OIDC_CLIENT_ID, settings.BOWEN_OIDC_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
        world.http = world.client_for(on_loopback=True)
        await world.change(SignInSettings.load(), allowed_groups=["staff"])
        yield issuer


async def sign_in(world, issuer, sub="ada", *, next="", **claims):
    """A new browser after a login at the issuer, and the page that it lands on."""
    http = world.client_for(on_loopback=True)
    await http.get("/admin/login/")
    leaving = await http.get("/sso/login/", params={"next": next})
    back = issuer.approve(leaving.headers["location"], sub, **{"groups": ["staff"], **claims})
    return Staff(http), Page(await http.get(back, follow_redirects=True))


async def personal_token(browser, label="script"):
    return (await browser.post("/account/tokens/", label=label, days=30)).texts("#token")[0]


def access_token(name, **fields):
    """That of a new person's new app, made without the flow."""
    person = Person.objects.create(user=User.objects.create_user(name), **fields)
    app = App.objects.create(client_id=f"app of {name}", name="Editor", redirect_uris=[RETURN_TO])
    store_token(token := new_token(Token.Kind.ACCESS), connect_app(person, app, resource_url()), timedelta(hours=1))
    return token


async def search(world, token, query="tides", **headers):
    return await world.http.post("/api/v1/search", json={"query": query}, headers=bearer(token) | headers)


class OAuthApp:
    def __init__(self, http, client_id):
        self.http, self.client_id, self.verifier = http, client_id, secrets.token_urlsafe(48)

    @classmethod
    async def register(cls, world, **metadata):
        usual = {"client_name": "Editor", "redirect_uris": [RETURN_TO], "token_endpoint_auth_method": "none"}
        registered = (await world.http.post("/oauth/register", json=usual | metadata)).raise_for_status().json()
        app = cls(world.http, registered["client_id"])
        app.secret = registered.get("client_secret")
        return app

    def url(self, **changes):
        asked = {"response_type": "code", "client_id": self.client_id, "redirect_uri": RETURN_TO, "state": "s"}
        asked |= {"code_challenge": s256(self.verifier), "code_challenge_method": "S256", "resource": resource_url()}
        return f"/oauth/authorize?{urlencode({name: value for name, value in (asked | changes).items() if value})}"

    async def consent(self, browser, button="allow", **changes):
        """The response to the button, and the parameters of the address that it leads to."""
        form = {button: "1", "csrfmiddlewaretoken": browser.http.cookies["bowen_csrf"]}
        response = await browser.http.post(self.url(**changes), data=form)
        return response, dict(parse_qsl(urlsplit(response.headers.get("location", "")).query))

    async def trade(self, code, auth=None, **changes):
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": RETURN_TO}
        form |= {"client_id": self.client_id, "code_verifier": self.verifier, "resource": resource_url()}
        return await self.http.post("/oauth/token", data={k: v for k, v in (form | changes).items() if v}, auth=auth)

    async def connect(self, browser):
        _, answer = await self.consent(browser)
        return (await self.trade(answer["code"])).raise_for_status().json()

    async def refresh(self, tokens, **changes):
        form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"], "client_id": self.client_id}
        return await self.http.post("/oauth/token", data=form | changes)

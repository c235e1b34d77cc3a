import time
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.utils import timezone

from balancer.models import Change, Person, SignInSettings, Team
from bowen.config import environment
from bowen.config.errors import SettingsError
from tests.support.console import PASSWORD, Page, log_in, staff
from tests.support.issuer import key
from tests.support.people import personal_token, search, sign_in

FORGERIES = {
    "audience": {"aud": "another"},
    "issuer": {"iss": "https://another.example"},
    "expired": {"exp": time.time() - 100},
    "no expiry": {"exp": None},
    "no signature": {"algorithm": "none"},
    "shared secret": {"algorithm": "HS256", "signed_with": "s" * 32},
    "another key": {"signed_with": key("other")},
    "unknown key": {"signed_with": key("other"), "kid": "other"},
}


async def test_groups_give_roles_and_teams_at_each_login(world, issuer):
    Team.objects.bulk_create([Team(name="research"), Team(name="rest")])
    rules = {"roles": [["ops", "operator"], ["root", "superuser"]], "teams": [["lab", "research"]]}
    await world.change(SignInSettings.load(), default_team="rest", **rules)

    _, page = await sign_in(world, issuer, "1", preferred_username="ada", groups=["staff", "ops", "root", "lab"])
    user = User.objects.get()
    assert (page.response.url.path, user.is_superuser, user.person.team.name) == ("/admin/", True, "research")
    assert list(user.groups.all()) == [Group.objects.get(name="operator")]

    browser, page = await sign_in(world, issuer, "1", preferred_username="renamed")
    user = User.objects.get()
    assert (page.response.url.path, user.username, user.person.team.name) == ("/account/", "ada", "rest")
    assert (user.is_staff, user.is_superuser, user.groups.count()) == (False, False, 0)
    assert (await browser.get("/admin/")).response.url.path == "/account/"
    assert Change.objects.filter(actor_email="single sign-on").exists()


async def test_someone_in_no_allowed_group_is_refused_by_name_and_loses_what_they_had(world, issuer):
    await world.add("tavily")
    _, page = await sign_in(world, issuer, "eve", groups=["guests"])
    assert (page.status, "eve is in no group" in page.text, User.objects.count()) == (403, True, 0)

    await world.change(SignInSettings.load(), roles=[["staff", "operator"]])
    token = await personal_token((await sign_in(world, issuer))[0])
    assert (await search(world, token)).status_code == 200
    await sign_in(world, issuer, groups=[])
    await world.sync()
    assert ((await search(world, token)).status_code, User.objects.get().is_staff) == (401, False)


async def test_nobody_comes_in_until_a_group_is_named(world, issuer):
    await world.change(SignInSettings.load(), allowed_groups=[])
    assert (await sign_in(world, issuer))[1].status == 403
    await world.change(SignInSettings.load(), allowed_groups=["*"])
    assert (await sign_in(world, issuer, groups=None))[1].status == 200


async def test_a_name_or_address_never_joins_a_local_user_but_a_superuser_can(world, issuer):
    admin = await staff(world)
    local = User.objects.create_superuser("ada", "ada@example.com", PASSWORD)
    await sign_in(world, issuer, "1", preferred_username="ADA", email=local.email, email_verified=True)
    await sign_in(world, issuer, "2", email=local.email)
    assert sorted(map(str, Person.objects.all())) == ["2", "ADA-2"]

    page = f"/admin/bowen_balancer/person/{Person.objects.create(user=local).pk}/change/"
    await (await staff(world, "operator")).submit(page, subject="3")
    assert Person.objects.get(user=local).subject == ""
    await admin.submit(page, subject="3")
    assert (await sign_in(world, issuer, "3"))[1].response.url.path == "/admin/"


async def test_groups_may_be_nested_or_only_at_the_userinfo_endpoint(world, issuer):
    await world.change(SignInSettings.load(), groups_claim="realm_access.roles")
    assert (await sign_in(world, issuer, realm_access={"roles": ["staff"]}))[1].status == 200
    issuer.userinfo = {"sub": "lars", "realm_access": {"roles": ["staff"]}}
    assert [(await sign_in(world, issuer, name))[1].status for name in ("lars", "eve")] == [200, 403]


@pytest.mark.parametrize("forgery", [*FORGERIES.values(), {"nonce": "another"}], ids=[*FORGERIES, "nonce"])
async def test_a_bad_id_token_logs_nobody_in(world, issuer, forgery):
    assert ((await sign_in(world, issuer, **forgery))[1].status, User.objects.count()) == (403, 0)


async def test_a_login_counts_only_in_the_browser_that_began_it_and_leads_only_to_bowen(world, issuer):
    back = issuer.approve((await world.http.get("/sso/login/")).headers["location"], "eve", groups=["staff"])
    assert (await world.client_for(on_loopback=True).get(back)).status_code == 400
    assert (await sign_in(world, issuer, next="https://evil.example/"))[1].response.url.path == "/account/"


async def test_passwords_work_while_the_issuer_is_down_and_can_be_kept_for_superusers(world, issuer, settings):
    await world.add("tavily")
    token = await personal_token(await staff(world, "viewer"))
    await staff(world)
    issuer.__exit__()
    page = Page(await world.http.get("/sso/login/"))
    assert (page.status, "cannot be reached" in page.text) == (502, True)
    assert (await search(world, token)).status_code == 200

    await world.change(SignInSettings.load(), password_login="superusers")
    assert "Only superusers" in (await log_in(world.client_for(on_loopback=True), "viewer")).text
    assert (await log_in(world.http, "superuser")).response.url.path == "/admin/"
    assert (await search(world, token)).status_code == 401


async def test_a_personal_token_needs_a_recent_sign_in_and_an_allowed_group(world, issuer):
    await world.add("tavily")
    token = await personal_token((await sign_in(world, issuer))[0])

    async def status():
        await world.sync()
        return (await search(world, token)).status_code

    assert await status() == 200
    await world.change(Person.objects.get(), signed_in_at=timezone.now() - timedelta(days=1, seconds=1))
    assert await status() == 401
    await sign_in(world, issuer)
    assert await status() == 200
    await world.change(SignInSettings.load(), allowed_groups=["others"])
    assert await status() == 401


async def test_a_person_sees_and_revokes_only_their_own(world, issuer):
    await world.add("tavily")
    (ada, _), (lars, _) = await sign_in(world, issuer), await sign_in(world, issuer, "lars")
    token = await personal_token(ada, "<b>notebook")
    again = await ada.post("/account/tokens/", label="<b>notebook", days=30)
    assert ("You have a token for this" in again.text, again.texts("#token")) == (True, [])
    await search(world, token)
    await world.sync()
    own, other = await ada.get("/account/"), await lars.get("/account/")
    assert (own.texts("#usage dd")[0], other.texts("#usage dd")[0]) == ("1", "0")
    assert ("<b>notebook" in own.text, "notebook" in other.text, token in own.html) == (True, False, False)

    button = own.tree.css_first("#tokens [data-confirm]").attributes["formaction"]
    for browser, status in ((lars, 200), (ada, 401)):
        await browser.post(button)
        await world.sync()
        assert (await search(world, token)).status_code == status


async def test_with_nothing_switched_on_a_viewer_cannot_make_a_token(world):
    page = await (await staff(world, "viewer")).post("/account/tokens/", label="script", days=30)
    assert (page.status, Person.objects.count()) == (404, 0)


async def test_the_issuers_own_token_searches_under_the_group_rules_and_gives_no_role(world, issuer):
    await world.add("tavily")
    team = Team.objects.create(name="research")
    await world.change(SignInSettings.load(), roles=[["staff", "superuser"]], teams=[["staff", "research"]])
    token = issuer.token("ada", groups=["staff"], azp="portal")
    assert (await search(world, token)).status_code == 200
    assert (world.rows()[0].client, world.rows()[0].end_user) == ("app:portal", "ada")
    assert (Person.objects.get().team, User.objects.get().is_staff) == (team, False)
    assert (await search(world, issuer.token("ada"))).status_code == 401
    assert (await search(world, issuer.token("eve", groups=["guests"]))).status_code == 401

    await search(world, issuer.token("ada", groups=[]))  # a later token says that she has left
    await world.sync()
    assert (await search(world, token)).status_code == 401


@pytest.mark.parametrize("forgery", FORGERIES.values(), ids=FORGERIES)
async def test_a_bad_access_token_of_the_issuers_is_refused_and_costs_the_issuer_no_call(world, issuer, forgery):
    await world.add("tavily")
    assert (await search(world, issuer.token("ada", groups=["staff"]))).status_code == 200
    calls = len(issuer.calls)
    assert (await search(world, issuer.token("ada", groups=["staff"], **forgery))).status_code == 401
    assert len(issuer.calls) == calls


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"OIDC_ISSUER": "http://id.example", "OIDC_CLIENT_ID": "a"}, "https"),
        ({"OIDC_ISSUER": "https://id.example"}, "BOWEN_OIDC_CLIENT_ID"),
        ({"JWT_AUDIENCE": "a"}, "BOWEN_OIDC_ISSUER"),
        ({"OIDC_ISSUER": "https://id.example", "OIDC_CLIENT_ID": "a", "JWT_AUDIENCE": "a"}, "ID tokens"),
        ({"OAUTH": "on"}, "BOWEN_PUBLIC_URL"),
    ],
)
def test_settings_that_cannot_work_stop_the_start(monkeypatch, variables, named):
    for name, value in variables.items():
        monkeypatch.setenv(f"BOWEN_{name}", value)
    with pytest.raises(SettingsError, match=named):
        environment.issuer(), environment.oauth("")

"""What Okta, Entra, Keycloak and Google put in their tokens, and what happens while an issuer is down."""

import time
import uuid
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User

from balancer.models import Person, SignInSettings
from balancer.people import issuer as issuer_module
from tests.support.people import search, sign_in

OKTA_LOGIN = {"sub": "00u1", "preferred_username": "ada@example.com"}
OKTA_TOKEN = {"sub": "ada@example.com", "uid": "00u1", "cid": "portal", "groups": ["staff"]}
ENTRA_LOGIN = {"sub": "for-bowen", "oid": "object-1"}
ENTRA_TOKEN = {"sub": "for-the-api", "oid": "object-1", "groups": ["staff"]}
VENDORS = {"okta": (OKTA_LOGIN, OKTA_TOKEN, "uid"), "entra": (ENTRA_LOGIN, ENTRA_TOKEN, "oid")}

ADMINS = str(uuid.UUID(int=1))
OVERAGE = {"groups": None, "_claim_names": {"groups": "src1"}}
GRAPH = "/v1.0/me/transitiveMemberOf?$select=id&$top=999"

each_vendor = pytest.mark.parametrize(("login", "token", "claim"), VENDORS.values(), ids=VENDORS)


@pytest.fixture(autouse=True)
async def tavily(world):
    await world.add("tavily")


async def status(world, issuer, claims):
    await world.sync()
    return (await search(world, issuer.token(**claims))).status_code


@each_vendor
@pytest.mark.parametrize("switch", ["person", "user"])
async def test_an_access_token_makes_no_second_person_beside_one_who_is_switched_off(
    world, issuer, login, token, claim, switch
):
    await sign_in(world, issuer, **login)
    if switch == "person":
        await world.change(Person.objects.get(), enabled=False)
    else:
        await world.change(User.objects.get(), is_active=False)
    assert (await status(world, issuer, token), Person.objects.count()) == (401, 1)


async def test_a_token_with_only_the_login_name_makes_no_second_person(world, issuer):
    await sign_in(world, issuer, **OKTA_LOGIN)
    await world.change(Person.objects.get(), enabled=False)
    assert await status(world, issuer, OKTA_TOKEN | {"uid": None, "sub": "Ada@Example.com"}) == 401


@each_vendor
async def test_a_login_makes_no_second_person_beside_one_who_is_switched_off(world, issuer, login, token, claim):
    await status(world, issuer, token)
    await world.change(Person.objects.get(), enabled=False)
    assert ((await sign_in(world, issuer, **login))[1].status, Person.objects.count()) == (403, 1)


async def test_switching_a_person_off_ends_the_second_one_that_their_token_made(world, issuer):
    await sign_in(world, issuer, **OKTA_LOGIN)
    token = issuer.token(**OKTA_TOKEN)
    (await search(world, token)).raise_for_status()
    await world.change(Person.objects.get(subject="00u1"), enabled=False)
    assert (await search(world, token)).status_code == 401


async def test_a_newcomers_token_works_beside_someone_who_is_switched_off(world, issuer):
    await sign_in(world, issuer, **OKTA_LOGIN)
    await world.change(Person.objects.get(), enabled=False)
    assert await status(world, issuer, OKTA_TOKEN | {"sub": "lars@example.com", "uid": "00u2"}) == 200


@each_vendor
@pytest.mark.parametrize("token_first", [False, True])
async def test_the_subject_claim_makes_a_login_and_a_token_one_person(world, issuer, login, token, claim, token_first):
    await world.change(SignInSettings.load(), subject_claim=claim)
    if token_first:
        await status(world, issuer, token)
    await sign_in(world, issuer, **login)
    assert (await status(world, issuer, token), Person.objects.get().subject) == (200, login["sub"])


async def test_a_claim_that_is_not_the_subject_claim_lets_nobody_in_as_another(world, issuer):
    await sign_in(world, issuer, **OKTA_LOGIN)
    await status(world, issuer, {"sub": "eve", "uid": "00u1", "groups": ["staff"]})
    assert world.rows()[-1].end_user == "eve"


@pytest.fixture
async def entra_admin(world, issuer):
    await world.change(SignInSettings.load(), allowed_groups=[], roles=[[ADMINS, "operator"]])
    await sign_in(world, issuer, groups=[ADMINS])


async def test_past_200_groups_they_are_read_from_graph(world, issuer, entra_admin):
    others = [{"id": str(uuid.UUID(int=number))} for number in range(2, 1001)]
    issuer.documents[GRAPH] = {"value": others, "@odata.nextLink": f"{issuer.url}/more"}
    issuer.documents["/more"] = {"value": [*others[:5], {"id": ADMINS}]}
    assert (await sign_in(world, issuer, **OVERAGE))[1].response.url.path == "/admin/"


async def test_past_200_groups_with_no_graph_the_roles_stay_and_the_refusal_has_the_fix(world, issuer, entra_admin):
    _, page = await sign_in(world, issuer, **OVERAGE)
    assert ("User.Read" in page.text, User.objects.get().groups.get().name) == (True, "operator")


async def test_past_200_groups_an_access_token_has_those_of_the_last_login(world, issuer, entra_admin):
    assert await status(world, issuer, {"sub": "ada", **OVERAGE}) == 200


async def test_past_200_groups_an_access_token_does_not_extend_the_last_login(world, issuer, entra_admin):
    world.skip(86401)
    assert await status(world, issuer, {"sub": "ada", "exp": time.time() + 10**6, **OVERAGE}) == 401


@pytest.mark.parametrize(("groups", "shown"), [(["/staff", "<b>"], "groups: /staff, <b>."), (None, "claim “groups”")])
async def test_a_refusal_shows_the_groups_that_came(world, issuer, groups, shown):
    assert shown in (await sign_in(world, issuer, groups=groups))[1].text


@pytest.mark.parametrize(("domain", "expected"), [("example.com", 200), ("other.example", 403), (None, 403)])
async def test_googles_domain_serves_as_the_group(world, issuer, domain, expected):
    await world.change(SignInSettings.load(), groups_claim="hd", allowed_groups=["example.com"])
    assert (await sign_in(world, issuer, groups=None, hd=domain))[1].status == expected


@pytest.mark.parametrize(("allowed", "expected"), [("*", 200), ("staff", 502)])
async def test_a_failed_userinfo_call_ends_only_a_login_that_needs_groups(world, issuer, allowed, expected):
    await world.change(SignInSettings.load(), allowed_groups=[allowed])
    issuer.documents["/me"] = None
    assert (await sign_in(world, issuer, groups=None))[1].status == expected


async def test_old_keys_serve_while_the_issuer_is_down_and_it_is_asked_once(world, issuer, monkeypatch):
    await status(world, issuer, OKTA_TOKEN)
    issuer.documents["/keys"] = None
    later = time.monotonic() + 7200
    monkeypatch.setattr(issuer_module, "time", SimpleNamespace(monotonic=lambda: later))
    statuses = [await status(world, issuer, OKTA_TOKEN) for _ in range(3)]
    assert (statuses, issuer.calls.count("/keys")) == ([200] * 3, 2)

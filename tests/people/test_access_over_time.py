"""How long the issuer's word on a person lasts, and how Bowen renews it."""

import time
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.contrib.auth.models import User
from django.db.models import DateTimeField, F

from balancer.backoffice.jobs.renewals import renew_sign_ins
from balancer.models import Person, Renewal, SignInSettings, Team
from balancer.people.renewal import asking_for_refresh_tokens
from providers.models import Provider
from tests.support.console import PASSWORD, log_in
from tests.support.credentials import bearer
from tests.support.people import personal_token, search, sign_in

EXPORT = "/api/v1/searches/export"
AUDITOR = ["staff", "security"]


@pytest.fixture(autouse=True)
async def rules(world, issuer):
    """The group `security` reads the audit, and `staff` may name the private `wiki`."""
    await world.add("tavily")
    await world.add("brave", name="wiki", private=True)
    Team.objects.create(name="all", private_providers=["wiki"])
    await world.change(SignInSettings.load(), roles=[["security", "auditor"]], default_team="all")


@pytest.fixture
def renewing(issuer):
    issuer.scopes.append("offline_access")
    issuer.people["ada"] = {"groups": AUDITOR}


async def hours_pass(world, hours):
    """Moves the stored times back, and then runs the job as the scheduler would."""
    for model in (Person, Renewal):
        times = [field.name for field in model._meta.fields if isinstance(field, DateTimeField)]
        model.objects.update(**{name: F(name) - timedelta(hours=hours) for name in times})
    Person.announce(Person.objects.get().pk)
    renew_sign_ins()
    await world.sync()


async def may_export(browser):
    return (await browser.http.get(EXPORT)).status_code == 200


async def wiki_status(world, token):
    fields = {"query": "tides", "providers": ["wiki"]}
    return (await world.http.post("/api/v1/search", json=fields, headers=bearer(token))).status_code


@pytest.mark.parametrize(("hours", "allowed"), [(11.9, True), (12.1, False)])
async def test_someone_removed_at_the_issuer_exports_the_audit_for_12_hours(world, issuer, hours, allowed):
    browser, _ = await sign_in(world, issuer, groups=AUDITOR)
    await hours_pass(world, hours)
    assert await may_export(browser) is allowed


async def test_the_admin_sends_a_lapsed_role_to_the_login(world, issuer):
    browser, _ = await sign_in(world, issuer, groups=AUDITOR)
    await hours_pass(world, 13)
    assert (await browser.get("/admin/")).response.url.path == "/admin/login/"


async def test_an_access_token_does_not_extend_a_role(world, issuer):
    browser, _ = await sign_in(world, issuer, groups=AUDITOR)
    await hours_pass(world, 13)
    (await search(world, issuer.token("ada", groups=["staff"]))).raise_for_status()
    assert not await may_export(browser)


@pytest.mark.parametrize(("is_superuser", "lands_on"), [(False, "/admin/login/"), (True, "/admin/")])
async def test_only_a_superusers_password_outlasts_the_issuers_word(world, issuer, is_superuser, lands_on):
    await sign_in(world, issuer, groups=AUDITOR)
    user = User.objects.get()
    user.set_password(PASSWORD)
    user.is_superuser = is_superuser
    user.save()
    await hours_pass(world, 13)
    assert (await log_in(world.client_for(on_loopback=True), "ada")).response.url.path == lands_on


async def test_private_providers_lapse_after_12_hours_also_for_a_remembered_token(world, issuer):
    token = await personal_token((await sign_in(world, issuer))[0])
    await world.sync()
    before = await wiki_status(world, token)
    world.skip(12.1 * 3600)
    assert (before, await wiki_status(world, token)) == (200, 403)


@pytest.mark.parametrize("recording", [{}, {"recording": "mine"}], ids=["a search", "a replay"])
async def test_a_lapsed_private_provider_is_refused_with_the_advice_to_log_in(world, issuer, recording):
    token = await personal_token((await sign_in(world, issuer))[0])
    await world.sync()
    call = {"json": {"query": "tides", "providers": ["wiki"], **recording}, "headers": bearer(token)}
    (await world.http.post("/api/v1/search", **call)).raise_for_status()
    world.skip(12.1 * 3600)
    refused = await world.http.post("/api/v1/search", **call)
    assert (refused.status_code, "log in to Bowen again" in refused.text) == (403, True)


async def test_a_query_for_a_lapsed_private_provider_that_is_gone_goes_to_no_other(world, issuer):
    token = await personal_token((await sign_in(world, issuer))[0])
    Provider.objects.get(name="wiki").delete()
    await world.sync()
    world.skip(12.1 * 3600)
    reply = await world.http.get("/compat/searxng/search?q=tides&engines=wiki", headers=bearer(token))
    assert (reply.status_code, world.rows()[0].attempts) == (400, [])


@pytest.mark.parametrize(("hours", "status"), [(23.9, 200), (24.1, 401)])
async def test_searching_lasts_a_day(world, issuer, hours, status):
    token = await personal_token((await sign_in(world, issuer))[0])
    await hours_pass(world, hours)
    assert (await search(world, token)).status_code == status


async def test_a_long_lived_access_token_is_the_issuers_word_as_of_its_signing(world, issuer):
    token = issuer.token("ada", groups=["staff"], iat=time.time() - 13 * 3600)
    assert (await wiki_status(world, token), (await search(world, token)).status_code) == (403, 200)


async def test_renewals_keep_a_role_and_a_token_working_for_days(world, issuer, renewing):
    browser, _ = await sign_in(world, issuer, groups=AUDITOR)
    token = await personal_token(browser)
    for _ in range(6):  # the issuer takes each refresh token once
        await hours_pass(world, 11)
    assert (await may_export(browser), await wiki_status(world, token)) == (True, 200)


async def test_nobody_is_renewed_before_it_is_due(world, issuer, renewing):
    await sign_in(world, issuer)
    await hours_pass(world, 2.9)
    assert "refresh" not in issuer.calls


async def test_a_renewal_takes_away_the_role_of_a_group_that_was_left(world, issuer, renewing):
    browser, _ = await sign_in(world, issuer, groups=AUDITOR)
    issuer.people["ada"] = {"groups": ["staff"]}
    await hours_pass(world, 4)
    assert not await may_export(browser)


@pytest.mark.parametrize(
    "answer", [None, {}, {"sub": "lars", "groups": ["staff"]}], ids=["refused", "no groups", "another"]
)
async def test_a_failed_renewal_only_fails_to_extend(world, issuer, renewing, answer):
    browser, _ = await sign_in(world, issuer, groups=AUDITOR)
    issuer.people = {} if answer is None else {"ada": answer}
    await hours_pass(world, 4)
    meanwhile = await may_export(browser)
    await hours_pass(world, 9)
    assert (meanwhile, await may_export(browser)) == (True, False)


async def test_a_refused_refresh_token_is_not_sent_again(world, issuer, renewing):
    await sign_in(world, issuer, "removed")
    for _ in range(2):
        await hours_pass(world, 4)
    assert issuer.calls.count("refresh") == 1


async def test_a_renewal_is_tried_again_after_an_outage(world, issuer, renewing):
    browser, _ = await sign_in(world, issuer, groups=AUDITOR)
    issuer.documents["/token"] = None
    await hours_pass(world, 4)
    issuer.documents.clear()
    await hours_pass(world, 9)
    assert await may_export(browser)


async def test_a_renewal_with_no_id_token_reads_the_userinfo_endpoint(world, issuer, renewing):
    browser, _ = await sign_in(world, issuer, groups=AUDITOR)
    issuer.refreshes_id_token, issuer.userinfo = False, {"sub": "ada", "groups": AUDITOR}
    await hours_pass(world, 13)
    assert await may_export(browser)


async def test_the_refresh_token_is_stored_encrypted(world, issuer, renewing):
    await sign_in(world, issuer)
    [token] = issuer.refresh_tokens
    assert token not in Renewal.objects.get().token_sealed


async def test_the_refresh_token_of_someone_switched_off_is_deleted(world, issuer, renewing):
    await sign_in(world, issuer)
    await world.change(Person.objects.get(), enabled=False)
    await hours_pass(world, 4)
    assert (Renewal.objects.count(), "refresh" in issuer.calls) == (0, False)


async def test_with_renew_off_no_refresh_token_is_asked_for(world, issuer, renewing):
    await world.change(SignInSettings.load(), renew=False)
    await sign_in(world, issuer)
    assert issuer.refresh_tokens == {}


async def test_a_login_goes_on_without_the_scope_that_the_issuer_refuses(world, issuer, renewing):
    first = dict(parse_qsl(urlsplit((await world.http.get("/sso/login/")).headers["location"]).query))
    again = await world.http.get("/sso/callback/", params={"state": first["state"], "error": "invalid_scope"})
    page = await world.http.get(issuer.approve(again.headers["location"], "ada", groups=["staff"]))
    assert (page.headers["location"], issuer.refresh_tokens) == ("/account/", {})


def test_google_is_asked_by_its_own_parameter():
    scopes, parameters = asking_for_refresh_tokens({"issuer": "https://accounts.google.com"})
    assert (scopes, parameters["access_type"]) == ([], "offline")


async def test_the_account_page_says_that_a_sign_in_is_renewed(world, issuer, renewing):
    assert "goes on confirming you" in (await sign_in(world, issuer))[1].text

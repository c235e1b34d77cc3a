"""Jobs that each role must be able to finish."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from balancer.models import Client, Grant, Person, PolicySettings, Team
from balancer.people.tokens import issue_personal_token
from bowen.console.display import admin_url
from bowen.console.fields import parsed_on_server
from providers.models import ApiKey, Provider
from tests.support.console import KEYS, PASSWORD, SEARCHES, Page, Staff, log_in, staff
from tests.support.people import switch_on_oauth


def person_with_a_token(**fields):
    person = Person.objects.create(user=User.objects.create_user("ada", password=PASSWORD), **fields)
    issue_personal_token(person, "a script", timedelta(days=30))
    return person


async def test_a_superuser_deletes_a_user_who_has_an_account(world):
    user, admin = person_with_a_token().user, await staff(world)
    page = await admin.get(admin_url(user, "delete"))
    assert "tokens that will end at once: 1." in page.text
    await admin.save(page)
    assert not (User.objects.filter(pk=user.pk).exists() or Grant.objects.exists())


@pytest.mark.parametrize("role", ["superuser", "operator"])
async def test_deleting_a_team_names_its_members_and_no_permission(world, role):
    team = Team.objects.create(name="research")
    person_with_a_token(team=team)
    Client.objects.create(name="deployer", team=team, is_admin=True)
    page = await (await staff(world, role)).get(admin_url(team, "delete"))
    assert all(words in page.text for words in ("Move them to another team", "ada", "deployer"))
    assert "permission" not in page.text


async def test_a_user_who_is_not_staff_logs_in_and_revokes_a_token(world, settings):
    switch_on_oauth(settings)
    grant, http = person_with_a_token().grants.get(), world.client_for(on_loopback=True)
    assert (await log_in(http, "ada")).response.url.path == "/account/"
    await Staff(http).post(f"/account/connections/{grant.pk}/revoke/")
    assert not Grant.objects.exists()
    assert (await Staff(http).get(KEYS)).response.url.path == "/account/"


async def test_without_accounts_only_staff_log_in(world):
    User.objects.create_user("ada", password=PASSWORD)
    assert "Please enter a correct username and password" in (await log_in(world.http, "ada")).text


async def test_the_filter_for_no_role_lists_users_without_one(world):
    await staff(world, "viewer")
    page = await (await staff(world)).get(admin_url(User), groups__isnull="True")
    assert page.texts("#result_list .field-username") == ["superuser"]


async def test_a_filter_that_is_not_offered_gets_a_page_that_says_so(world):
    page = await (await staff(world)).get(admin_url(User), password__startswith="p")
    assert (page.status, page.texts("[role=alert]")) == (400, ["This list cannot be filtered in that way."])


async def test_a_form_that_fails_the_csrf_check_gets_a_page_that_says_what_to_do(world):
    page = Page(await (await staff(world)).http.post(f"{KEYS}add/"))
    assert page.status == 403 and "Go back and retry." in page.text


def test_every_money_field_takes_a_dollar_sign():
    fields = [each for model in apps.get_models() for each in model._meta.fields if "US dollars" in each.help_text]
    read = {each.name: parsed_on_server(each.name, each.formfield()).clean("$2") for each in fields}
    assert set(read.values()) == {2} and "member_monthly_budget" in read


async def test_one_doubtful_key_among_several_can_be_left_out(world):
    await world.add("tavily", keys=0)
    admin, keys = await staff(world), ["tvly-" + "a" * 32, "b" * 32, "c" * 32]
    page = await admin.submit(f"{KEYS}add/", provider=Provider.objects.get(name="tavily").pk, keys=" ".join(keys))
    assert not any(key in page.html for key in keys)
    page = await admin.save(page, left_out=page.tree.css_first("[name=left_out]").attributes["value"])
    assert not ApiKey.objects.exists()  # the other doubtful key still needs confirming
    await admin.confirm(page)
    assert sorted(key.secret for key in ApiKey.objects.all()) == [keys[2], keys[0]]


async def test_a_confirmation_is_not_shown_as_an_error(world):
    await world.token()
    page = await (await staff(world)).submit(admin_url(Client.objects.get()), is_admin="on")
    assert "Nothing is saved yet." in page.texts("#consequences")[0]
    assert not page.tree.css(".errornote, .bg-red-100")


async def test_a_viewer_reads_lists_and_mappings_as_text(world):
    await world.token(allowed_providers=["tavily", "<b>"], defaults={"max_results": 3, "include_answer": True})
    await world.change(PolicySettings.load(), blocked_domains=["a.example", "b.example"])
    viewer = await staff(world, "viewer")
    client, policy = await viewer.get(admin_url(Client.objects.get())), await viewer.get(admin_url(PolicySettings))
    assert {"tavily, <b>", "max_results: 3 include_answer: true"} <= set(client.texts(".readonly"))
    assert "a.example b.example" in policy.texts(".readonly")


async def test_a_search_shows_its_policy_hits_in_words(world):
    await world.add("tavily")
    await world.change(PolicySettings.load(), terms=[{"match": "falcon", "action": "flag"}])
    reply = await world.search("falcon", include_domains=["a.example"])
    page = await (await staff(world, "auditor")).get(f"{SEARCHES}{reply.id}/change/")
    assert page.texts("#hits dd")[0].startswith("Flagged Terms")
    assert "include_domains: a.example" in page.text and '"rule"' not in page.text


async def test_no_example_in_the_api_docs_changes_a_setting(world):
    paths = (await (await staff(world)).http.get("/api/schema")).json()["paths"]
    bodies = {path: each["patch"]["requestBody"]["content"] for path, each in paths.items() if "patch" in each}
    assert "/api/v1/settings" in bodies
    assert [body["application/json"]["example"] for body in bodies.values()] == [{}] * len(bodies)
    assert paths["/api/v1/clients"]["post"]["requestBody"]["content"]["application/json"]["example"] == {"name": ""}

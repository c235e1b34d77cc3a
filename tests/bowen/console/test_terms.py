"""A policy's terms: who may read them, and how they are typed."""

import json

import pytest

from balancer.backoffice.sealing.chain import seal
from balancer.backoffice.sinks.events import events_of
from balancer.models import Change, Client, ClientPolicy, PolicySettings, Seal, Team
from tests.support.console import HISTORY, staff
from tests.support.credentials import login

POLICY = "/admin/bowen_balancer/policysettings/"
TERMS = [{"match": "osprey", "action": "block"}]


def of_the_install():
    row = PolicySettings.load()
    row.terms = TERMS
    row.save()
    return POLICY, "settings"


def of_a_team():
    return f"/admin/bowen_balancer/team/{Team.objects.create(name='lab', terms=TERMS).pk}/change/", "teams/lab"


def of_a_client(is_admin=False):
    row = ClientPolicy.objects.create(client=Client.objects.create(name="app", is_admin=is_admin), terms=TERMS)
    return f"/admin/bowen_balancer/clientpolicy/{row.pk}/change/", "policies"


def of_an_admin_client():
    return of_a_client(is_admin=True)


READERS = pytest.mark.parametrize(
    ("make", "role", "may_read"),
    [
        (of_the_install, "operator", False),
        (of_the_install, "superuser", True),
        (of_a_team, "viewer", False),
        (of_a_team, "operator", True),
        (of_a_client, "auditor", False),
        (of_a_client, "operator", True),
        (of_an_admin_client, "operator", False),
    ],
)


@READERS
async def test_the_admin_shows_terms_only_to_those_who_may_change_them(world, make, role, may_read):
    page = await (await staff(world, role)).get(make()[0])
    assert (page.status, "osprey" in page.html) == (200, may_read)


@READERS
async def test_the_api_shows_terms_only_to_those_who_may_change_them(world, make, role, may_read):
    reply = await world.http.get(f"/api/v1/{make()[1]}", headers=login(role))
    assert (reply.status_code, "osprey" in reply.text) == (200, may_read)


def test_the_history_names_terms_by_number(db):
    team = Team.objects.create(name="lab", terms=TERMS)
    team.terms = [*TERMS, {"match": "kestrel", "action": "redact"}]
    team.save()
    assert Change.objects.first().details == [("terms", "#1 block", "#1 block, +#2 redact")]


def test_the_history_stores_no_term(db):
    of_a_team()
    Team.objects.get().delete()
    assert "osprey" not in str(list(Change.objects.values()))


@pytest.fixture
def released_entry(db):
    """A history entry that holds a term in clear, as earlier releases wrote them."""
    of_a_team()
    Change.objects.filter(object_repr="lab").update(changes={"terms": ["[]", json.dumps(TERMS)]})


async def test_an_old_history_entry_shows_no_term(world, released_entry):
    page = await (await staff(world)).get(HISTORY)
    reply = await world.http.get("/api/v1/history", headers=login("auditor"))
    assert [("osprey" in text, "+#1 block" in text) for text in (page.html, reply.text)] == [(False, True)] * 2


def test_sinks_get_terms_by_number(released_entry):
    seal()
    sent = str(list(events_of(list(Seal.objects.order_by("number")))))
    assert ("osprey" in sent, "+#1 block" in sent) == (False, True)


@pytest.mark.parametrize(
    "typed", ["osprey, kestrel", "鱼鹰，红隼", "鱼鹰、红隼", "osprey; kestrel", '"osprey", "kestrel"']
)
async def test_a_term_that_reads_like_a_list_is_asked_about(world, typed):
    page = await (await staff(world)).submit(POLICY, terms=f"block: {typed}")
    assert PolicySettings.load().terms == []
    assert "its own line" in page.errors


async def test_a_phrase_with_a_comma_is_typed_in_quotes(world):
    await (await staff(world)).submit(POLICY, terms='block: "Acme, Inc."')
    assert PolicySettings.load().terms == [{"match": "Acme, Inc.", "action": "block"}]


async def test_a_stored_phrase_with_a_comma_survives_a_save(world):
    terms = [{"match": "osprey, kestrel", "action": "block"}]
    await world.change(PolicySettings.load(), terms=terms)
    await (await staff(world)).submit(POLICY, secrets="block")
    assert (PolicySettings.load().secrets, PolicySettings.load().terms) == ("block", terms)

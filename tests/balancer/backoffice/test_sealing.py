from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone

from balancer.audit.spool import replay, spool_rows
from balancer.backoffice.erase import apply_retention, erase
from balancer.backoffice.history import record_event
from balancer.backoffice.rollups import roll_up
from balancer.backoffice.sealing import sources
from balancer.backoffice.sealing.chain import seal
from balancer.backoffice.sealing.signing import BadKey, ChainEntry, Signer, root_of
from balancer.backoffice.sealing.sources import SEARCHES
from balancer.backoffice.sealing.verify import MAX_FINDINGS, verify
from balancer.models import Alert, AuditSettings, Chain, Change, Seal, SealEntry, SearchLog
from providers.encryption import encrypt
from tests.support.audit_rows import row, store
from tests.support.console import staff
from tests.support.credentials import admin_token

SEALS = "/admin/bowen_balancer/seal/"


def findings(**arguments):
    return [str(each) for each in verify(**arguments).findings]


def ago(**span):
    return timezone.now() - timedelta(**span)


def keep_for(days):
    AuditSettings.objects.update_or_create(pk=1, defaults={"retention_days": days})
    apply_retention()


@pytest.fixture
def ids(db):
    """Nine searches in three seals, in the order of the chain."""
    for user in ("ada", "bob", "cy"):
        store(3, end_user=user, query="潮汐 \u2028", cost=0.008, attempts=[{"provider": "tavily", "outcome": "ok"}])
        seal()
    assert findings() == []
    return [str(pk) for pk in SearchLog.objects.order_by("position").values_list("pk", flat=True)]


def test_an_edit_of_any_column_is_named(ids):
    edited = SearchLog.objects.filter(pk=ids[4])
    stored = edited.values(*SEARCHES.columns).get()
    for column in set(SEARCHES.columns) - {"id"}:
        value = stored[column]
        other = {datetime: ago(days=1), bool: True, int: 7, float: 7.5, dict: {"a": 1}, list: [1]}.get(type(value), "x")
        edited.update(**{column: other})
        assert findings() == [f"Search {ids[4]} was changed."], column
        edited.update(**{column: value})
    assert findings() == []
    assert Alert.objects.get().subject == f"search {ids[4]}"


def test_a_removed_row_is_named_even_with_a_forged_receipt(ids):
    erase(end_user="cy")
    SearchLog.objects.filter(pk=ids[1]).delete()
    assert findings() == [f"Search {ids[1]} was removed."]

    receipt, entry = Seal.objects.get(reason="erase"), SealEntry.objects.get(row=ids[1])
    SealEntry.objects.filter(row=ids[1]).update(receipt=receipt.number)
    assert findings() == [f"Search {ids[1]} was removed."]
    Seal.objects.filter(reason="erase").update(deleted=[[entry.position, entry.position]])
    assert findings() == [f"Search {ids[1]} was removed.", "Seal 4 was changed."]
    SealEntry.objects.filter(row=ids[1]).delete()
    assert findings()[0] == f"The row at position {entry.position} was removed."


@pytest.mark.parametrize("position", [5, 0, 1000])
def test_an_inserted_row_is_named(ids, position):
    copy = SearchLog.objects.get(pk=ids[4])
    copy.pk, copy.position = uuid4(), position
    copy.save()
    seal()
    assert findings() == [f"Search {copy.pk} was added."]


@pytest.mark.parametrize(("other", "with_entries"), [(4, False), (8, False), (4, True)])
def test_reordered_rows_are_named(ids, other, with_entries):
    one, two = (SealEntry.objects.get(row=ids[index]) for index in (3, other))
    for entry, position in ((one, two.position), (two, one.position)):
        SearchLog.objects.filter(pk=entry.row).update(position=position)
        if with_entries:
            SealEntry.objects.filter(position=position).update(row=entry.row, digest=entry.digest)
    assert set(findings()) == {f"Search {each.row} was moved to another place in the order." for each in (one, two)}


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_removed_seal_is_named_also_after_more_are_added(ids, number):
    Seal.objects.filter(number=number).delete()
    assert findings() == [f"Seal {number} was removed."]
    store()
    seal()
    assert findings() == [f"Seal {number} was removed."]


def test_only_a_copy_shows_that_the_newest_seals_were_cut_off(ids):
    second, third = Seal.objects.filter(number__gt=1).order_by("number")
    SearchLog.objects.filter(position__gt=second.last).delete()
    SealEntry.objects.filter(position__gt=second.last).delete()
    Seal.objects.filter(number=3).delete()
    Chain.objects.update(seals=2, entries=second.last, mac=second.mac)

    assert findings(copies={2: second.mac}) == []
    assert findings(copies={3: third.mac}) == ["Seal 3 was removed."]
    store()
    seal()
    assert findings(copies={3: third.mac}) == ["Seal 3 differs from the copy that was given."]


def test_the_history_is_sealed_too(ids):
    edited, removed = (record_event("export", SearchLog, rows=9).pk for _ in range(2))
    seal()
    Change.objects.filter(pk=edited).update(actor_email="someone else")
    Change.objects.filter(pk=removed).delete()
    assert findings() == [f"History entry {edited} was changed.", f"History entry {removed} was removed."]


@pytest.mark.parametrize("known", ["", "tvly-a-key-that-an-operator-stored"])
def test_a_secret_with_a_known_value_cannot_stand_in_for_the_key(ids, known):
    Chain.objects.update(key_sealed=encrypt(known))
    store()
    with pytest.raises(BadKey):
        seal()
    assert findings() == ["The key of the seals was replaced, or cannot be decrypted."]
    assert erase(end_user="ada").details[0] == ("rows", "", "3")


def test_erasure_and_retention_leave_receipts_and_free_the_entries(db):
    store(1200, at=ago(days=40)), store(3, end_user="ada"), store(2, end_user="bob")
    seal()
    store(end_user="ada")  # it goes before it is sealed
    erase(end_user="ada")
    keep_for(30)
    seal()

    result = verify()
    assert (result.findings, result.deleted, result.waiting, SearchLog.objects.count()) == ([], 1203, 0, 2)
    assert SealEntry.objects.filter(kind="search").count() == 205
    Seal.objects.filter(number=1).update(emptied="0" * 64)
    assert len(findings()) == MAX_FINDINGS


def test_retention_gives_no_receipt_for_a_row_that_was_made_to_look_old(ids):
    SearchLog.objects.filter(pk=ids[0]).update(created_at=ago(days=40))
    keep_for(30)
    assert findings() == [f"Search {ids[0]} was removed."]


def test_an_erasure_during_a_verification_is_no_finding(ids, monkeypatch):
    def erase_first(entries):
        monkeypatch.undo()
        erase(end_user="bob")
        return sources.rows_of(entries)

    monkeypatch.setattr(sources, "rows_of", erase_first)
    assert findings() == []


def test_a_late_row_is_sealed_and_noted(ids, tmp_path):
    spool_rows(tmp_path, [late := row(ago(hours=3))])
    replay(tmp_path)
    roll_up()
    assert (verify().waiting, seal()) == (1, 1)
    result = verify()
    assert (result.findings, result.late) == ([], 1)
    assert late.id in result.notes()[0]


def test_several_nodes_seal_count_and_erase_at_once(transactional_db):
    def node(number):
        for _ in range(5):
            store(20, client=f"node-{number}")
            seal() if number else erase(client="node-0")
            roll_up()
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(node, range(4)))
    seal()
    assert findings() == []
    assert SearchLog.objects.exclude(position=None).count() == SearchLog.objects.count() == 300


def test_stored_seals_keep_their_meaning_when_a_column_is_added(db):
    signer = Signer(Chain(key_sealed=encrypt("\0seal key\0" + "0" * 64)))
    moment = datetime(2026, 3, 2, 1, 2, 3, 456789, UTC)
    values = {"id": 1, "created_at": moment, "query": "潮", "cost": 0.008, "options": {"b": 1, "a": None}}
    digest = signer.digest(7, "search", values)
    stored = Seal(number=1, created_at=moment, first=7, last=7, root=root_of([ChainEntry(7, "search", "1", digest)]))

    assert signer.mac(stored) == "8719dca1d391abae1655dfe07d4db745994f043ca1a5b8ed48ece6cb86fd6fc7"
    assert signer.digest(7, "search", values | {"added later": [], "and": ""}) == digest
    filled = [field.name for field in SearchLog._meta.fields if field.has_default() and field.get_default()]
    filled += [field.name for field in SearchLog._meta.fields if field.has_db_default() and field.db_default]
    assert filled == ["operation"]


async def test_reading_forward_skips_no_late_row(world):
    headers = admin_token()

    async def read(after, **params):
        return (await world.http.get("/api/v1/searches", params={"after": after, **params}, headers=headers)).json()

    first = [store(at=ago(seconds=9 - number))[0].id for number in range(3)]
    page = await read(0, limit=2)
    rest = (await world.http.get(page["next"], headers=headers)).json()
    assert [each["id"] for each in page["results"] + rest["results"]] == first
    assert (rest["next"], rest) == (None, await read(page["after"]))
    assert await read("") == await read(0)

    (late,), _ = store(at=ago(days=2)), store(client="other")
    news = await read(rest["after"], client="app")
    assert [each["id"] for each in news["results"]] == [late.id]
    assert await read(news["after"]) == {"next": None, "results": [], "after": news["after"]}
    for bad in ("x", "-1", "999999"):
        assert "after" in (await read(bad))["error"]["message"]


async def test_the_admin_verifies_and_shows_the_last_result(world):
    auditor = await staff(world, "auditor")
    (stored,) = store()
    seal()
    assert "Never verified" in (await auditor.get(SEALS)).text
    assert "Intact" in (await auditor.post(f"{SEALS}verify/")).text

    SearchLog.objects.update(query="something else")
    await auditor.post(f"{SEALS}verify/")
    assert f"Search {stored.id} was changed." in (await auditor.get(SEALS)).text
    assert "The audit does not match its seals" in (await auditor.get("/admin/")).text

"""Whose rows a name finds, after renames and deletions."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from balancer.audit.spool import replay, spool_rows
from balancer.backoffice.erase import erase
from balancer.backoffice.filters import filter_searches, namesakes
from balancer.backoffice.rollups import stats
from balancer.backoffice.sealing.chain import seal
from balancer.backoffice.sealing.verify import verify
from balancer.backoffice.spend import report
from balancer.models import Client, OwnerName, Person, RecordedCall, Recording, SearchLog
from balancer.storage.owner_names import reserve_ids
from tests.support.audit_rows import row, store
from tests.support.owners import rename


def queries(**filters):
    return sorted(filter_searches(**filters).values_list("query", flat=True))


def a_person(name):
    return Person.objects.create(user=User.objects.create(username=name))


def by_person(person, **fields):
    return {"client": "app:Editor", "end_user": str(person), "owners": f",user={person.pk},", **fields}


def test_a_name_that_its_owner_gave_up_finds_only_the_rows_that_have_it(db):
    client = Client.objects.create(name="app")
    store(query="before")
    rename(client, "agent")
    store(query="after", client="agent")
    assert (queries(client="app"), queries(client="agent")) == (["before"], ["after", "before"])


def test_a_deleted_client_keeps_its_name_until_another_takes_it(db):
    old = Client.objects.create(name="app")
    store(query="old", owners=f",client={old.pk},")
    old.delete()
    assert (queries(client="app"), report("client").deleted) == (["old"], {"app"})

    Client.objects.create(name="app")

    ((_, label),) = namesakes({"client": "app"})
    assert (queries(client="app"), queries(client=label), list(stats("day").by_client)) == ([], ["old"], [label])
    assert label == f"app #{OwnerName.objects.filter(name='app').earliest('pk').pk}"


def test_a_client_that_needs_no_token_is_the_same_whichever_row_limits_it(db):
    for _ in range(2):
        limits = Client.objects.create(name="anonymous")
        store(client="anonymous", owners=f",client={limits.pk},")
        limits.delete()
    made = report("client")
    assert ([(line.name, line.searches) for line in made.lines], len(queries(client="anonymous"))) == (
        [("anonymous", 2)],
        2,
    )
    assert "anonymous" not in made.deleted


def test_an_end_user_that_an_app_named_does_not_follow_a_user_of_that_name(db):
    ada = a_person("ada")
    store(**by_person(ada, query="own")), store(end_user="ada", query="header")
    rename(ada.user, "lovelace")
    assert (queries(end_user="lovelace"), {line.name for line in report("end_user").lines}) == (
        ["own"],
        {"ada", "lovelace"},
    )


def test_a_staff_members_trials_follow_them_from_before_they_were_a_person(db):
    user = User.objects.create(username="ada")
    store(client="console", end_user="ada", query="trial")
    rename(user, "lovelace")
    assert queries(end_user="lovelace") == ["trial"]
    store(**by_person(Person.objects.create(user=user), query="own"))
    assert queries(end_user="lovelace") == ["own", "trial"]


def test_erasing_a_person_takes_their_earlier_names_and_spares_their_namesake(transactional_db, tmp_path):
    first = a_person("ada")
    rows = [by_person(first, query="first")]
    rename(first.user, "lovelace")
    second = a_person("ada")
    rows.append(by_person(second, query="second"))
    for person, fields in zip((first, second), rows, strict=True):
        store(**fields)
        recording = Recording.objects.create(client=f"person:{person.pk}", name="tests")
        RecordedCall.objects.create(recording=recording, end_user="ada", created_at=timezone.now(), size=0)
    spool_rows(tmp_path / "elsewhere", [row(**fields) for fields in rows])

    erase(end_user="lovelace")
    rename(first.user, "byron"), rename(second.user, "lovelace")  # before the other node's spool arrives
    replay(tmp_path / "elsewhere")

    assert queries() == ["", "second", "second"]
    assert RecordedCall.objects.get().recording.client == f"person:{second.pk}"


def test_erasing_a_client_reaches_a_late_row_under_its_earlier_name(transactional_db, tmp_path):
    client = Client.objects.create(name="app")
    earlier = timezone.now() - timedelta(minutes=1)
    spool_rows(tmp_path / "elsewhere", [row(earlier, query="its own"), row(earlier, client="other", query="kept")])
    rename(client, "agent")
    erase(client="agent")
    replay(tmp_path / "elsewhere")
    assert dict(SearchLog.objects.values_list("client", "query")) == {"app": "", "other": "kept"}


def test_a_rows_seal_is_the_same_without_its_ids_as_an_older_node_reads_it(db):
    store(owners=",client=1,")
    seal()
    SearchLog.objects.update(owners=None)
    assert not verify().findings


def test_a_deleted_clients_id_is_not_given_again_once_the_sequence_was_reset(db):
    deleted = Client.objects.create(name="app").pk
    Client.objects.all().delete()
    with connection.cursor() as cursor:  # as loading a dump does
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = 'bowen_balancer_client'")
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence('bowen_balancer_client', 'id'), 1, false)")
    reserve_ids()
    assert Client.objects.create(name="app").pk > deleted


def test_erase_finds_what_a_user_recorded_in_the_admin_under_an_earlier_name(db):
    person = a_person("ada")
    for client in ("console", "app"):
        recording = Recording.objects.create(client=client, name="tests")
        RecordedCall.objects.create(recording=recording, end_user="ada", created_at=timezone.now(), size=0)
    person.user.username = "lovelace"
    person.user.save()
    erase(end_user="lovelace")
    assert RecordedCall.objects.get().recording.client == "app"

import re
from datetime import UTC, datetime

from balancer.models import Change, Client, SearchLog
from tests.support.audit_rows import store


def test_it_asks_first_and_prints_its_receipt(bowen):
    store(2, datetime(2026, 3, 1, 23, 59, tzinfo=UTC)), store(1, datetime(2026, 3, 2, tzinfo=UTC))
    assert (
        bowen("erase", stdin="")
        == "Erase 3 audit rows, which is all of them, for good? [y/N] failed: Nothing was erased."
    )

    printed = bowen("erase", "--client", "app", "--before", "2026-03-02", stdin="y\n")

    assert "Erased 2 audit rows" in printed
    assert f"Receipt {Change.objects.first().pk} " in printed
    assert SearchLog.objects.count() == 1


def test_it_spares_an_earlier_holder_of_the_name_and_says_how_to_name_it(bowen):
    for query in ("old", "new"):
        Client.objects.all().delete()
        store(query=query, owners=f",client={Client.objects.create(name='app').pk},")

    advice = re.search(r"pass --client '(app #\d+)'", bowen("erase", "--client", "app", "--yes"))

    assert SearchLog.objects.get().query == "old"
    assert "Erased 1 audit rows" in bowen("erase", "--client", advice[1], "--yes")


def test_an_empty_or_bad_flag_erases_nothing(bowen):
    store()
    for flag, value in (("--client", ""), ("--end-user", " "), ("--before", ""), ("--before", "last week")):
        assert flag in bowen("erase", "--yes", flag, value)
    assert SearchLog.objects.count() == 1

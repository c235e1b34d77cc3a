from datetime import UTC, datetime

from balancer.models import Change, SearchLog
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


def test_an_empty_or_bad_flag_erases_nothing(bowen):
    store()
    for flag, value in (("--client", ""), ("--end-user", " "), ("--before", ""), ("--before", "last week")):
        assert flag in bowen("erase", "--yes", flag, value)
    assert SearchLog.objects.count() == 1

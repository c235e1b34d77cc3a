"""The audit's retention on an install that runs no server."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from balancer.backoffice.jobs.cleanup import apply_overdue_retention, clean_up
from balancer.models import AuditSettings, Heartbeat, SearchLog, Sink
from bowen.management.retention import keep_retention
from tests.support.audit_rows import store


def old_search(days):
    store(at=timezone.now() - timedelta(days=days))


@pytest.fixture
def month(db):
    row = AuditSettings.load()
    row.retention_days = 30
    row.save()


@pytest.mark.parametrize(("hours_ago", "left"), [(1, 1), (3, 0)])
def test_it_is_left_to_a_scheduler_that_ran_lately(month, hours_ago, left):
    clean_up()
    Heartbeat.objects.update(at=timezone.now() - timedelta(hours=hours_ago))
    old_search(days=40)
    apply_overdue_retention()
    assert SearchLog.objects.count() == left


def test_rows_wait_for_the_scheduler_that_sends_them_to_a_sink(month):
    Sink.objects.create(name="siem", kind="http", url="http://siem.example")
    old_search(days=40)
    apply_overdue_retention()
    assert SearchLog.objects.count() == 1


def test_a_stop_before_a_thread_is_free_still_applies_it(transactional_db, month):
    old_search(days=40)

    async def stop_at_once():
        loop, free = asyncio.get_running_loop(), threading.Event()
        loop.set_default_executor(ThreadPoolExecutor(1))
        loop.run_in_executor(None, free.wait)
        retaining = asyncio.create_task(keep_retention())
        await asyncio.sleep(0)
        retaining.cancel()
        await asyncio.wait([retaining])
        free.set()

    asyncio.run(stop_at_once())
    assert SearchLog.objects.count() == 0


def test_stdio_and_the_terminal_delete_rows_past_the_retention(install):
    install.add("tavily")
    install.config["audit"] = {"retention_days": 30}
    install.write_config()
    install.run("search", "spring tides")
    for command, left in ((("search", "neap tides"), [("neap tides",)]), (("stdio",), [])):
        install.sql("UPDATE bowen_balancer_searchlog SET created_at = '2020-01-01 00:00:00'")
        install.sql("UPDATE bowen_balancer_heartbeat SET at = '2020-01-01 00:00:00'")
        install.run(*command)
        assert install.audit("query") == left

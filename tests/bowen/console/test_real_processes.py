"""What a saved form does to real processes, which the demo cannot show."""

from contextlib import asynccontextmanager

import httpx

from tests.support.console import AUDIT, CACHE, CHANNELS, CLIENTS, HISTORY, ROUTING, Page, Staff, log_in
from tests.support.install import ADMIN_PASSWORD
from tests.support.services import eventually
from tests.support.webhook import Webhook

# Beat, with Bowen's own schedule and broker, as it stands an hour after its start.
AN_HOUR_LATER = """
from datetime import timedelta
from celery.beat import Scheduler
from bowen.serving.celery import app

app.loader.import_default_modules()
beat = Scheduler(app)
for entry in beat.schedule.values():
    entry.last_run_at -= timedelta(hours=1)
while not beat.tick():
    pass
"""


@asynccontextmanager
async def admin_of(server):
    async with httpx.AsyncClient(base_url=server.url, timeout=60, trust_env=False) as http:
        await log_in(http, "admin", ADMIN_PASSWORD)
        yield Staff(http)


async def test_settings_saved_in_the_admin_hold_after_a_restart(install):
    install.config["balancer"] = {"monthly_budget": 100, "deadline": "9s"}
    install.add("tavily")
    server = install.serve()
    async with admin_of(server) as admin:
        await admin.submit(ROUTING, monthly_budget="$1,000")
        await admin.submit(CACHE, enabled=None)
        await admin.submit(f"{CLIENTS}add/", name="anonymous", monthly_limit="2")
    server.stop()

    server = install.serve()
    replies = [server.search("tides") for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert not replies[1].json()["cached"]
    async with admin_of(server) as admin:
        fields = (await admin.get(ROUTING)).fields()
    assert (fields["monthly_budget"], fields["deadline"]) == (["1000"], ["9"])


async def test_a_channel_added_in_the_admin_is_told_of_a_rejected_key(install):
    brave = install.add("brave")
    brave.behaviour.fault, brave.behaviour.echo_key = "invalid", True
    server = install.serve(scheduler=True)
    with Webhook() as hook:
        async with admin_of(server) as admin:
            await admin.submit(f"{CHANNELS}add/", name="ops", new_url=hook.url)
        assert server.search("tides").status_code == 502
        [message] = eventually(lambda: hook.messages)
    assert message["title"].startswith("Bowen: Key rejected: brave ")
    assert not any(key in str(message) for key in brave.keys)


async def test_the_scheduler_applies_a_retention_and_records_it(install):
    install.add("tavily")
    server = install.serve(scheduler=True)
    for query in ("old", "new"):
        server.search(query)
    install.sql("UPDATE bowen_balancer_searchlog SET created_at = '2020-01-01 00:00:00' WHERE query = 'old'")
    async with admin_of(server) as admin:
        await admin.confirm(await admin.submit(AUDIT, retention_days="20"))
        assert len(install.audit()) == 2
        install.python(AN_HOUR_LATER)
        eventually(lambda: install.sql("SELECT id FROM auditlog_logentry WHERE actor_email = 'scheduler'"))
        [entry] = (await admin.get(HISTORY, event="retention")).texts("#result_list tbody tr")
    assert install.audit("query") == [("new",)]
    assert "Rows: 1" in entry


async def test_clearing_the_cache_in_one_process_empties_anothers(install):
    tavily = install.add("tavily")
    first, second = install.serve(), install.serve()
    assert [second.search("tides").json()["cached"] for _ in range(2)] == [False, True]
    async with admin_of(first) as admin:
        await admin.post(f"{CACHE}1/run/clear/")
    eventually(lambda: not second.search("tides").json()["cached"])
    assert len(tavily.calls) == 2


async def test_the_front_page_leads_to_the_monitor_and_that_to_one_provider(install):
    install.add("tavily")
    server = install.serve()
    front = Page(server.http.get("/", headers={"accept": "text/html"}))
    assert {"/api/docs", server.monitor_url} < {link.attributes["href"] for link in front.tree.css("a")}
    async with admin_of(server) as admin:
        [link] = [each for each in (await admin.get(server.monitor_url)).tree.css("a") if each.text() == "tavily"]
        assert (await admin.get(link.attributes["href"])).texts("#result_list .field-title") == ["tavily Tavily"]

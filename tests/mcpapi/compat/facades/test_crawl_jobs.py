"""Firecrawl's crawl, which runs as a job."""

import asyncio
import zlib

import pytest

from balancer.backoffice.erase import erase
from balancer.backoffice.jobs.cleanup import clean_up
from balancer.crawls import rows
from balancer.models import AuditSettings, Client, CrawlJob
from tests.support.credentials import bearer

pytestmark = pytest.mark.fake_clock

SITE = "https://clay.example/"


@pytest.fixture
async def vendor(world):
    return await world.add("tavily", latency=0.5, timeout=60)


async def start(world, headers=None, **fields):
    fields = {"url": SITE, "limit": 3, "providers": ["tavily"], "fallback": False} | fields
    return await world.http.post("/compat/firecrawl/v2/crawl", json=fields, headers=headers)


async def started(world, headers=None, **fields):
    return (await start(world, headers, **fields)).json()["url"]


async def ended(world, job, headers=None):
    for _ in range(100):
        if (body := (await world.http.get(job, headers=headers)).json()).get("status") != "scraping":
            return body
        await asyncio.sleep(1)
    raise AssertionError("it is still running")


async def test_a_job_is_scraping_and_then_has_the_pages(world, vendor):
    job = await started(world)
    assert (await world.http.get(job)).json().items() >= {"status": "scraping", "data": []}.items()
    body = await ended(world, job)
    assert (body["status"], body["completed"]) == ("completed", 3)
    assert [page["metadata"]["url"] for page in body["data"] if page["markdown"]] == world.rows()[0].urls


async def test_a_crawl_stays_below_its_start_unless_told_otherwise(world, vendor):
    for fields in ({}, {"crawlEntireDomain": True}, {"includePaths": ["^/a"], "excludePaths": ["^/a/b"]}):
        await ended(world, await started(world, url=f"{SITE}docs/index.html", **fields))
    assert [(row.options.get("include_paths"), row.options.get("exclude_paths")) for row in world.rows()] == [
        ([r"^\Q/docs\E(/|$)"], None),
        (None, None),
        (["^/a"], ["^/a/b"]),
    ]


async def test_a_refusal_is_the_reply_to_the_start_and_leaves_no_job(world, vendor):
    reply = await start(world, bearer(await world.token(daily_limit=0)))
    assert (reply.status_code, CrawlJob.objects.count()) == (429, 0)


async def test_a_job_whose_provider_fails_says_why(world, vendor):
    vendor.behaviour.fault = "outage"
    body = await ended(world, await started(world))
    assert body["status"] == "failed" and "tavily" in body["error"]


async def test_another_client_can_neither_see_nor_cancel_a_job(world, vendor):
    own, other = bearer(await world.token()), bearer(await world.token("other"))
    job = await started(world, own)
    for method, url in (("GET", job), ("GET", f"{job}/errors"), ("DELETE", job)):
        assert (await world.http.request(method, url, headers=other)).status_code == 404
    assert (await ended(world, job, own))["status"] == "completed"


async def test_cancelling_stops_the_crawl(world, vendor):
    vendor.behaviour.latency = 5
    job = await started(world)
    assert (await world.http.delete(job)).json()["status"] == "cancelled"
    await asyncio.sleep(3)
    assert ((await ended(world, job))["status"], world.rows()[0].outcome) == ("cancelled", "cancelled")


async def test_a_completed_job_cannot_be_cancelled(world, vendor):
    await ended(world, job := await started(world))
    assert (await world.http.delete(job)).status_code == 409


async def test_a_job_whose_node_has_stopped_fails(world, vendor):
    job = await started(world)
    await world.restart()
    world.skip(rows.LEASE)
    body = await ended(world, job)
    assert body["status"] == "failed" and "node" in body["error"]


async def test_a_job_outlasts_its_lease_while_its_node_runs(world, vendor):
    vendor.behaviour.latency = rows.LEASE + 3
    assert (await ended(world, await started(world)))["status"] == "completed"


async def test_a_job_lasts_a_day(world, vendor):
    await ended(world, job := await started(world))
    world.skip(rows.LIFETIME - 60)
    assert (await world.http.get(job)).status_code == 200
    world.skip(120)
    assert (await world.http.get(job)).status_code == 404


async def test_the_scheduler_deletes_expired_jobs(world, vendor):
    world.skip(-2 * rows.LIFETIME)
    await ended(world, await started(world))
    clean_up()
    assert not CrawlJob.objects.exists()


async def test_under_a_stricter_privacy_a_result_lasts_as_long_as_the_cache(world, vendor):
    await world.change(AuditSettings.load(), privacy="hashed")
    assert (await ended(world, job := await started(world)))["data"]
    world.skip(world.gateway.config.caching.ttl + 1)
    assert (await world.http.get(job)).status_code == 404


async def test_the_database_holds_neither_the_pages_nor_the_id_that_opens_them(world, vendor):
    await ended(world, job := await started(world))
    [row] = CrawlJob.objects.values()
    result = bytes(row["result"])
    assert result and b"clay" not in result and job[-36:] not in repr(row)
    with pytest.raises(zlib.error):
        zlib.decompress(result)


async def test_erase_takes_the_jobs_of_an_end_user(world, vendor):
    jobs = [await started(world, {"x-bowen-user": name}) for name in ("ada", "bo")]
    await ended(world, jobs[1])
    assert erase(end_user="ada").additional_data["facts"]["crawl_jobs"] == 1
    assert [(await world.http.get(job)).status_code for job in jobs] == [404, 200]


async def test_erase_takes_the_jobs_of_a_client_that_was_renamed(world, vendor):
    await started(world, bearer(await world.token()))
    await started(world)
    await world.change(Client.objects.get(name="app"), name="renamed")
    erase(client="renamed")
    assert [job.client for job in CrawlJob.objects.all()] == ["anonymous"]


async def test_erase_spares_the_jobs_of_an_earlier_holder_of_the_name(world, vendor):
    await started(world, bearer(await world.token()))
    await world.change(Client.objects.get(name="app"), name="renamed")
    await world.token("app")
    erase(client="app")
    assert CrawlJob.objects.count() == 1


@pytest.mark.parametrize("bound", ["MAX_RUNNING", "MAX_JOBS", "MAX_BYTES"])
async def test_a_clients_jobs_are_bounded_and_leave_room_for_others(world, vendor, monkeypatch, bound):
    job = await started(world)
    if bound != "MAX_RUNNING":
        await ended(world, job)
    monkeypatch.setattr(rows, bound, CrawlJob.objects.get().size if bound == "MAX_BYTES" else 1)
    assert (await start(world)).status_code == 429
    assert (await start(world, bearer(await world.token()))).status_code == 200


async def test_a_jobs_url_has_the_host_that_the_caller_used_even_with_an_underscore(world, vendor, settings):
    settings.BOWEN_ALLOWED_HOSTS = ["bowen_web"]
    await world.restart()

    body = (await start(world, {"host": "bowen_web:8000"} | bearer(await world.token()))).json()

    assert body["url"] == f"http://bowen_web:8000/compat/firecrawl/v2/crawl/{body['id']}"

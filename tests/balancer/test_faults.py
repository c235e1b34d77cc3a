import asyncio
from contextlib import suppress

import httpx
import pytest

from balancer.core import faults, metrics
from balancer.core.faults import Kind
from balancer.gateway import _repeat
from mcpapi.entry.middleware import Guard
from mcpapi.monitor import Monitor
from tests.support.console import staff
from tests.support.observed import logged

DETAIL = "provider <b>tavily</b>: its proxy cannot be decrypted"


async def monitor_page(world, path="/"):
    app = Guard(Monitor("/metrics", "/admin/"), world.gateway, on_loopback=False)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as http:
        return (await http.get(path)).text


async def settled_viewer(world):
    """A new user makes the gateway reload, which would clear a fault that the test reported."""
    viewer = await staff(world, "viewer")
    for _ in range(2):  # the second waits for any reload that began beside the first
        await world.sync()
    return viewer


@pytest.mark.fake_clock  # or the gateway's own loops would clear it
async def test_a_fault_shows_everywhere_until_it_is_cleared(world):
    viewer = await settled_viewer(world)
    faults.report(Kind.ROWS_NOT_LOADED, DETAIL)

    status = (await world.http.get("/status")).json()
    assert status["status"] == "degraded"
    assert [(each["kind"], each["detail"]) for each in status["faults"]] == [("rows_not_loaded", DETAIL)]
    assert "provider &lt;b&gt;tavily&lt;/b&gt;" in await monitor_page(world)
    assert 'bowen_fault{kind="rows_not_loaded"} 1.0' in await monitor_page(world, "/metrics")
    (concern,) = (await viewer.get("/admin/")).texts("#attention li")
    assert concern.startswith("Some stored settings cannot be loaded") and DETAIL in concern

    faults.clear(Kind.ROWS_NOT_LOADED)
    assert (await world.http.get("/status")).json().items() >= {"status": "ok", "faults": []}.items()
    assert 'bowen_fault{kind="rows_not_loaded"} 0.0' in await monitor_page(world, "/metrics")
    assert (await viewer.get("/admin/")).texts("#attention li") == []


@pytest.mark.fake_clock
async def test_the_dashboard_has_advice_for_every_kind(world):
    viewer = await settled_viewer(world)
    for kind in Kind:
        faults.report(kind)
    page = await viewer.get("/admin/")
    assert len(set(filter(None, page.texts("#attention li .bw-quiet")))) == len(Kind)


def test_the_log_gets_one_line_at_the_start_and_one_at_the_end(capfd):
    for number in range(3):
        faults.report(Kind.SPOOL_SET_ASIDE, f"{number} rows")
    assert [fault.detail for fault in faults.current()] == ["2 rows"]
    faults.clear(Kind.SPOOL_SET_ASIDE)
    faults.clear(Kind.SPOOL_SET_ASIDE)

    start, end = logged(capfd, "spool_set_aside")
    assert "Some audit rows could not be stored" in start and "A fault has ended" in end


def test_a_fault_that_is_not_reported_again_expires():
    faults.report(Kind.OUT_OF_FILES, lasts=0)
    faults.report(Kind.LOG_STALLED, lasts=3600)
    assert [fault.kind for fault in faults.current()] == [Kind.LOG_STALLED]
    assert metrics.registry().get_sample_value("bowen_fault", {"kind": "out_of_files"}) == 0


@pytest.mark.fake_clock
async def test_a_background_loop_ends_although_its_work_swallows_the_cancellation():
    runs = []

    async def work():
        runs.append(1)
        if len(runs) == 1:
            with suppress(asyncio.CancelledError):
                await asyncio.sleep(10)

    loop = asyncio.create_task(_repeat(work, 1))
    await asyncio.sleep(2)
    loop.cancel()
    await asyncio.sleep(60)
    assert (loop.done(), runs) == (True, [1])

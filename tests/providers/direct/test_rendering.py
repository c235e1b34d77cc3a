"""What surrounds the browser: when it is asked, whose turn it is, and what is said without one."""

import asyncio

import pytest

from bowen.doctor import extra_checks
from fairshare.shares import current_client
from providers.direct.browser import program, render
from providers.direct.fetch import Route
from tests.providers.direct.site import read

SHELL = "<div id=root></div><script src=app.js></script>"


@pytest.fixture
def no_extra(settings, monkeypatch):
    settings.BOWEN_BROWSER = ""
    monkeypatch.setattr(program, "find_spec", lambda name: None)


async def test_without_the_extra_the_failure_names_it(site, no_extra):
    [failure] = (await read("extract", site.add("/", SHELL))).failed
    assert ("takes the extra bowen[browser]" in failure.error, failure.try_another) == (True, True)


async def test_without_the_extra_a_map_still_lists_the_page(site, no_extra):
    result = await read("map", site.add("/", SHELL))
    assert (len(result.pages), result.failed) == (1, [])


async def test_an_empty_page_with_no_script_asks_for_no_browser(site, no_extra):
    assert "browser" not in (await read("extract", site.add("/", "<div></div>"))).failed[0].error


def test_doctor_names_the_extra(no_extra):
    result = extra_checks.browser()
    assert (result.level, "bowen[browser]" in result.text) == ("ok", True)


def test_doctor_explains_a_missing_chromium(settings, tmp_path):
    settings.BOWEN_BROWSER = str(tmp_path / "chromium")
    result = extra_checks.browser()
    assert (result.level, "no Chromium" in result.text, "Install Chromium" in result.fix) == ("warn", True, True)


@pytest.mark.fake_clock
async def test_a_client_with_many_pages_does_not_keep_another_waiting(monkeypatch):
    started = []

    async def slow_page(*_):
        started.append(current_client.get())
        await asyncio.sleep(1)

    async def ask(client):
        current_client.set(client)
        await render.render(None, "", Route(), None, asyncio.get_running_loop().time() + 60, links=False)

    monkeypatch.setattr(render, "_read", slow_page)
    await asyncio.gather(*map(ask, ["busy"] * 8 + ["quiet"]))
    assert started.index("quiet") == render.PAGES_AT_ONCE

"""Drives Chromium. Only a worker imports this: it keeps one browser, and renders one page at a time.

However the worker ends, Playwright's driver sees its input close, ends the browser and deletes its profile.
"""

import asyncio
import os
import sys
import time
from contextlib import suppress

import psutil
from playwright.async_api import Browser, Error, Playwright, async_playwright

from pagetext.pages import NeedsAnotherReaderError
from providers.direct.browser.tab import Tab
from providers.direct.browser.values import BrowserUnavailableError, Launch, Rendered, Visit

_THROUGH_THE_PROXY = "<-loopback>"  # Chromium would otherwise connect by itself to loopback and link-local addresses
_FLAGS = (
    # Chromium resolves no name, and its own requests go to a proxy that does not exist. Each page has a real one.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--proxy-server=http://nowhere.invalid",
    f"--proxy-bypass-list={_THROUGH_THE_PROXY}",
    # Chromium would describe each page's forms to Google, through that page's proxy. The guard refuses this name.
    "--autofill-server-url=https://nowhere.invalid/",
    # UDP would go round the proxy. Chromium's headless shell has the last name for the flag before it.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Only text is wanted.
    "--blink-settings=imagesEnabled=false",
    "--disable-gpu",
    "--disable-3d-apis",
)
_PROTECTIONS = ("--disable-popup-blocking", "--disable-ipc-flooding-protection")  # Playwright would switch them off
_SECONDS_TO_START = 30
_SECONDS_TO_CLOSE = 5
_MEMORY_CHECK_SECONDS = 0.2


class _Chromium:
    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None

    async def running(self, launch: Launch) -> Browser:
        if self._browser and self._browser.is_connected():
            return self._browser
        if not self._playwright:
            self._playwright = await _start_driver()
        try:
            self._browser = await self._playwright.chromium.launch(
                executable_path=launch.program,
                chromium_sandbox=launch.sandbox,
                args=_FLAGS,
                ignore_default_args=_PROTECTIONS,
                env={**os.environ, "XDG_CONFIG_HOME": launch.folder, "XDG_CACHE_HOME": launch.folder},
                timeout=_SECONDS_TO_START * 1000,
            )
        except Error as error:
            raise BrowserUnavailableError(_why_not_started(error.message, launch)) from None
        return self._browser

    async def render(self, launch: Launch, visit: Visit) -> Rendered:
        browser = await self.running(launch)
        deadline = min(visit.deadline, time.time() + visit.seconds)
        # A new context is in memory alone, and shares no cookies, storage, cache or connections with another.
        context = await browser.new_context(
            proxy={"server": f"socks5://127.0.0.1:{visit.proxy_port}", "bypass": _THROUGH_THE_PROXY},
            user_agent=visit.user_agent,
            accept_downloads=False,
            service_workers="block",
        )
        try:
            reading = asyncio.create_task(Tab(await context.new_page()).read(visit.url, deadline))
            while not reading.done():
                await asyncio.wait([reading], timeout=_MEMORY_CHECK_SECONDS)
                _check_memory(visit.memory_bytes)
                if time.time() > deadline and reading.cancel():
                    raise TimeoutError
            return reading.result()
        finally:
            try:
                await asyncio.wait_for(context.close(), _SECONDS_TO_CLOSE)
            except TimeoutError:
                sys.exit()  # the page may still be running, so the browser must end


_runner, _chromium = asyncio.Runner(), _Chromium()


def start(launch: Launch) -> str:
    return _runner.run(_chromium.running(launch)).version


def render(launch: Launch, visit: Visit) -> Rendered:
    try:
        return _runner.run(_chromium.render(launch, visit))
    except Error:  # its text can quote the page
        raise NeedsAnotherReaderError("the browser failed on it") from None


async def _start_driver() -> Playwright:
    if sys.platform != "win32" and os.getsid(0) != os.getpid():
        os.setsid()  # a kill of Bowen's process group must leave the driver alive to clean up
    try:
        return await async_playwright().start()
    except Exception:  # Playwright raises nothing narrower
        raise BrowserUnavailableError(
            "the driver of bowen[browser] did not start; on Linux it needs libatomic"
        ) from None


def _check_memory(limit: int) -> None:
    """Raises MemoryError, which ends the worker. The largest of Chromium's processes is killed first, to stop it."""
    worker = psutil.Process()
    sizes = {}
    for process in [worker, *worker.children(recursive=True)]:
        with suppress(psutil.Error):
            memory = process.memory_info()
            sizes[process] = memory.rss - getattr(memory, "shared", 0)  # the program's own code is in each
    if sum(sizes.values()) <= limit:
        return
    with suppress(psutil.Error, ValueError):
        max(sizes.keys() - {worker, *worker.children()}, key=sizes.__getitem__).kill()
    raise MemoryError


def _why_not_started(log: str, launch: Launch) -> str:
    if launch.sandbox and any(words in log.lower() for words in ("sandbox", "namespace")):
        return "Chromium's sandbox cannot start here, so bowen[browser] renders nothing until BOWEN_BROWSER_SANDBOX=off"
    return "the Chromium of bowen[browser] did not start"

"""One `bowen serve`: its workers, the monitor port and the scheduler, from start to orderly stop."""

import asyncio
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import structlog
from django.conf import settings

from balancer.gateway import Gateway
from bowen.application import build_application
from bowen.config.watcher import watch_files
from bowen.serving.banner import banner
from bowen.serving.children import Child, Forked, can_fork, when_parent_ends
from bowen.serving.late_checks import watch_checks
from bowen.serving.memory import collect_garbage_less_often, return_large_blocks
from bowen.serving.scheduler import run_worker, stop_this_process
from bowen.serving.sockets import allow_many_connections, on_loopback, url_of
from mcpapi.asgi import App
from mcpapi.entry.middleware import Guard
from mcpapi.mcp import sse
from mcpapi.monitor import Monitor

if TYPE_CHECKING:
    from bowen.serving.daphne import HttpServer

_SCHEDULER_TIMEOUT = 5.0

log = structlog.get_logger(__name__)


class Node:
    """The first web worker. It also runs the monitor port and the file watcher, and starts the child processes."""

    def __init__(self, main: socket.socket, monitor: socket.socket | None, workers: int, *, scheduler: bool) -> None:
        self._main, self._monitor, self._workers, self._scheduler = main, monitor, workers, scheduler
        self._forked = None
        if scheduler and can_fork():  # now, before the event loop and its threads exist
            sockets = [each for each in (main, monitor) if each]
            import_module("providers.http.transport")  # loaded before the fork, so both processes share it
            self._forked = Forked(partial(run_worker, with_beat=True), stop_this_process, sockets)

    async def run(self, say: Callable[[str], None], password: str | None) -> None:
        url, monitor_url = url_of(self._main), url_of(self._monitor) if self._monitor else None
        local = on_loopback(self._main) and not settings.BOWEN_PUBLIC_URL
        stop = _stop_signal()
        async with _worker(self._main, stop) as gateway:
            if self._monitor:
                page = Monitor(settings.BOWEN_FILE.document.metrics.path, f"{settings.BOWEN_PUBLIC_URL or url}/admin/")
                _serve(Guard(page, gateway, on_loopback=False), self._monitor)
            watching = asyncio.create_task(watch_files(serving=True))
            fd, timeouts = self._main.fileno(), settings.BOWEN_FILE.document.server
            inherit = ["serve", "--inherit", *map(str, (fd, timeouts.read_timeout, timeouts.write_timeout))]
            workers = [Child("web worker", inherit, [fd]) for _ in range(self._workers - 1)]
            both = ["scheduler", "both", "--child"]
            scheduler = [Child("scheduler", both, running=self._forked)] if self._scheduler else []
            say(banner(gateway, url, monitor_url, password, local=local))
            sys.stdout.flush()
            await asyncio.shield(stop)
            watching.cancel()
            for child in (*workers, *scheduler):
                child.ask_to_stop()
        await asyncio.gather(
            *(child.stopped(gateway.config.routing.long_deadline) for child in workers),
            *(child.stopped(_SCHEDULER_TIMEOUT) for child in scheduler),
        )


async def run_extra_worker(fd: float, read_timeout: float, write_timeout: float) -> None:
    server = settings.BOWEN_FILE.document.server
    server.read_timeout, server.write_timeout = read_timeout, write_timeout
    stop = _stop_signal()
    when_parent_ends(lambda: signal.raise_signal(signal.SIGTERM))
    async with _worker(socket.socket(fileno=int(fd)), stop):
        await asyncio.shield(stop)


@asynccontextmanager
async def _worker(listener: socket.socket, stop: "asyncio.Future[int]") -> AsyncIterator[Gateway]:
    allow_many_connections()
    async with Gateway() as gateway:
        gateway.runtime.open_transport()  # now, so that the first search does not wait for its libraries to load
        server = _serve(build_application(gateway, on_loopback=on_loopback(listener)), listener)
        return_large_blocks()
        # Replies wait for the audit's thread, which waits this long for a busy event loop after each call to the
        # database. Each socket call of the loop restarts that wait, so even 1 ms can hold a commit up for 100 ms.
        sys.setswitchinterval(0.0002)
        watching = asyncio.create_task(watch_checks(gateway))
        collecting = asyncio.create_task(collect_garbage_less_often(server.open_requests))
        yield gateway
        watching.cancel()
        collecting.cancel()
        await _drain(gateway, server, listener, settings.BOWEN_DRAIN_DELAY if stop.result() == signal.SIGTERM else 0)


def _serve(app: App, listener: socket.socket) -> "HttpServer":
    from bowen.serving.daphne import HttpServer  # needs the running loop

    timeouts = settings.BOWEN_FILE.document.server
    return HttpServer(app, listener, timeouts.read_timeout, timeouts.write_timeout)


async def _drain(gateway: Gateway, server: "HttpServer", listener: socket.socket, delay: float) -> None:
    """Fail /ready, give a load balancer `delay` seconds to notice, then finish every call that has arrived."""
    log.info("Stopping", searches_in_flight=gateway.in_flight)
    gateway.draining = True
    server.close_connections_after_replies()
    await asyncio.sleep(delay)
    server.stop_listening()
    listener.close()
    loop = asyncio.get_running_loop()
    now, routing = loop.time(), gateway.config.routing
    searches_until, others_until = now + max(routing.deadline, routing.long_deadline), now + routing.deadline
    quiet = 0
    while quiet < 2 and loop.time() < searches_until:  # two idle checks: a reply is sent after its search ends
        await asyncio.sleep(0.05)
        others = server.open_requests() > len(sse.streams) and loop.time() < others_until
        quiet = 0 if gateway.in_flight or others else quiet + 1
    await server.end_requests()
    await asyncio.sleep(0.02)  # for Twisted to flush the ends of the streams


def _stop_signal() -> "asyncio.Future[int]":
    """A future for the number of the first SIGINT or SIGTERM. After that signal, Ctrl-C kills the process at once."""
    loop = asyncio.get_running_loop()
    stop: asyncio.Future[int] = loop.create_future()

    def ask(number: int, _frame: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        loop.call_soon_threadsafe(lambda: None if stop.done() else stop.set_result(number))

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, ask)
    return stop

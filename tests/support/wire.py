"""Simulators on the test's own event loop, reached over a Unix socket by the transport that Bowen ships."""

import socket
import tempfile
from contextlib import AsyncExitStack
from functools import partial

import aiohttp
from aiohttp import web

from bowen.demo.simulators.host import new_server
from providers.http.transport import HttpTransport


class _Wire(aiohttp.UnixConnector):
    """A write to a Unix socket can be read at once, so the fake clock never jumps while a call is on its way."""

    def __init__(self, simulators):
        self._simulators, self._cleanup, self._listening = simulators, AsyncExitStack(), None
        super().__init__(f"{self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix='bowen-'))}/wire", limit=0)

    def _simulator(self, host):
        return self._simulators.get(host.removesuffix(".sim")) if host.endswith(".sim") else None

    async def connect(self, req, traces, timeout):
        if self._simulator(req.url.host) is None:
            raise aiohttp.ClientConnectorError(req.connection_key, OSError("no simulator has this host name"))
        if not self._listening:
            self._listening = True
            runner = new_server(lambda request: self._simulator(request.url.host))
            await runner.setup()
            self._cleanup.push_async_callback(runner.cleanup)
            listener = socket.socket(socket.AF_UNIX)
            listener.bind(self.path)
            listener.listen(4096)  # before the next pause, in which another call may connect
            await web.SockSite(runner, listener, backlog=4096).start()
        return await super().connect(req, traces, timeout)

    async def close(self, **options):
        await super().close(**options)
        await self._cleanup.aclose()


def simulated_transport(simulators):
    """Serves each simulator at `http://<name>.sim`, even one added to the mapping later, and reaches nothing else."""
    return HttpTransport(partial(_Wire, simulators))


def sender(simulator):
    """A `send` to the simulator, at `http://up.sim`, that leaves nothing open."""

    async def send(call):
        transport = simulated_transport({"up": simulator})
        try:
            return await transport.send(call)
        finally:
            await transport.close()

    return send

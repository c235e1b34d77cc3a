"""Simulators behind an httpx transport, with no socket."""

from collections.abc import Mapping

import httpx

from bowen.demo.simulators.messages import SimRequest
from bowen.demo.simulators.simulator import Simulator


def transport(simulators: Mapping[str, Simulator]) -> httpx.AsyncBaseTransport:
    """Serves each at `http://<name>.sim`. Simulators added to the mapping later are served too."""

    async def serve(request: httpx.Request) -> httpx.Response:
        url = request.url
        name = url.host.removesuffix(".sim")
        if name == url.host or name not in simulators:
            raise httpx.ConnectError("no simulator has this host name", request=request)
        params = dict(url.params) if url.query else {}
        seen = SimRequest(request.method, url.path, params, dict(request.headers.items()), request.content)
        reply = await simulators[name].respond(seen)
        # As a stream, so that the body is decoded by whoever reads it, like one from the network.
        return httpx.Response(reply.status, headers=reply.headers, stream=httpx.ByteStream(reply.body))

    return httpx.MockTransport(serve)

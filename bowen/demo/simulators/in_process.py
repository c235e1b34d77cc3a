"""Simulators behind an httpx transport, with no socket."""

from collections.abc import Mapping

import httpx

from bowen.demo.simulators.messages import SimRequest
from bowen.demo.simulators.simulator import Simulator


def transport(simulators: Mapping[str, Simulator]) -> httpx.AsyncBaseTransport:
    """Returns a transport that serves each simulator at `http://<name>.sim`, even one added to the mapping later."""

    async def serve(request: httpx.Request) -> httpx.Response:
        url = request.url
        name = url.host.removesuffix(".sim")
        if name == url.host or name not in simulators:
            raise httpx.ConnectError("no simulator has this host name", request=request)
        params = dict(url.params) if url.query else {}
        seen = SimRequest(request.method, url.path, params, dict(request.headers.items()), request.content)
        reply = await simulators[name].respond(seen)
        # Pass the body as a stream, so that it is decoded only when read, as a network response is.
        return httpx.Response(reply.status, headers=reply.headers, stream=httpx.ByteStream(reply.body))

    return httpx.MockTransport(serve)

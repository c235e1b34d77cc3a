"""The web as the demo's reader finds it: invented sites under `.example`, and nothing else."""

import httpx

from bowen.demo.simulators.messages import SimRequest
from bowen.demo.simulators.web import SimulatedSite
from pagetext.pages import PageError

_PUBLIC_ADDRESS = "11.0.0.1"  # passes the address guard; `transport` never connects to it


async def look_up(host: str, port: int, seconds: float) -> list[str]:
    if not host.endswith(".example"):
        raise PageError("the demo makes no outside call")
    return [_PUBLIC_ADDRESS]


async def transport(url: httpx.URL, proxy: str) -> httpx.AsyncBaseTransport:
    return httpx.MockTransport(_serve)


async def _serve(request: httpx.Request) -> httpx.Response:
    reply = await SimulatedSite().respond(SimRequest(request.method, request.url.path, headers=request.headers))
    return httpx.Response(reply.status, headers=reply.headers, stream=httpx.ByteStream(reply.body))

"""The web as the demo's reader finds it: invented sites under `.example`, and nothing else."""

import asyncio
import socket

import httpx

from bowen.demo.simulators.host import new_handler
from bowen.demo.simulators.messages import SimRequest
from bowen.demo.simulators.pages import SCRIPTED_ENDING
from bowen.demo.simulators.web import SimulatedSite
from pagetext.pages import PageError

_PUBLIC_ADDRESS = "11.0.0.1"  # passes the address guard; nothing here connects to it


async def look_up(host: str, port: int, seconds: float) -> list[str]:
    if not host.endswith(".example"):
        raise PageError("the demo makes no outside call")
    return [_PUBLIC_ADDRESS]


async def transport(url: httpx.URL, proxy: str) -> httpx.AsyncBaseTransport:
    return httpx.MockTransport(_serve)


async def connect(address: str, port: int, proxy: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """A browser's connection, whose other end is the simulated site in this process."""
    near, far = socket.socketpair()
    await asyncio.get_running_loop().connect_accepted_socket(new_handler(lambda _: SimulatedSite()), far)
    return await asyncio.open_connection(sock=near)


async def _serve(request: httpx.Request) -> httpx.Response:
    if request.url.scheme == "https" and request.url.path.endswith(SCRIPTED_ENDING):
        # An invented site has no certificate that a browser would accept.
        return httpx.Response(
            302, headers={"location": f"http://{request.headers['host']}{request.url.raw_path.decode()}"}
        )
    reply = await SimulatedSite().respond(SimRequest(request.method, request.url.path, headers=request.headers))
    return httpx.Response(reply.status, headers=reply.headers, stream=httpx.ByteStream(reply.body))

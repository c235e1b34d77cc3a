"""Simulators as real servers on loopback, whose behaviour can be changed over HTTP."""

import asyncio
import threading
from collections.abc import Callable
from typing import Self

from aiohttp import web
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    ValidationError,
)

from bowen.demo.simulators.messages import SimReply, SimRequest, SimStream, json_reply
from bowen.demo.simulators.simulator import Fault, Simulator
from bowen.demo.simulators.web import SimulatedSite

_BACKLOG = 4096  # a benchmark opens its connections all at once

CONTROL_PATH = "/_simulator"


def new_server(simulator_for: Callable[[web.BaseRequest], Simulator | SimulatedSite]) -> web.ServerRunner:
    return web.ServerRunner(new_handler(simulator_for), shutdown_timeout=0.01)


def new_handler(simulator_for: Callable[[web.BaseRequest], Simulator | SimulatedSite]) -> web.Server:
    async def serve(request: web.BaseRequest) -> web.StreamResponse:
        sim, body = simulator_for(request), await request.read()
        if request.method == "POST" and request.path == CONTROL_PATH and isinstance(sim, Simulator):
            reply = control(sim, body)
        else:
            headers = {name.lower(): value for name, value in request.headers.items()}
            reply = await sim.respond(SimRequest(request.method, request.path, dict(request.query), headers, body))
        if isinstance(reply, SimStream):
            response = web.StreamResponse(status=reply.status, headers=reply.headers)
            await response.prepare(request)
            async for frame in reply.frames:
                await response.write(frame)
            return response
        return web.Response(status=reply.status, body=reply.body, headers=reply.headers)

    # handler_cancellation ends a stalled call when its client disconnects; otherwise it would wait forever.
    return web.Server(serve, handler_cancellation=True, access_log=None, max_line_size=32 * 1024)


class SimulatorHost:
    """Runs all the simulators' servers on one background thread, so that blocking and async code can both call them."""

    def __init__(self) -> None:
        self._runners: list[web.ServerRunner] = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="simulators", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self, sim: Simulator | SimulatedSite) -> str:
        sim.url = asyncio.run_coroutine_threadsafe(self._listen(sim), self._loop).result()
        return sim.url

    def close(self) -> None:
        if self._loop.is_closed():
            return
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self, sim: Simulator | SimulatedSite) -> str:
        runner = new_server(lambda _: sim)
        await runner.setup()
        self._runners.append(runner)
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=_BACKLOG).start()
        return f"http://127.0.0.1:{runner.addresses[0][1]}"

    async def _shut_down(self) -> None:
        await asyncio.gather(*(runner.cleanup() for runner in self._runners))
        leftovers = asyncio.all_tasks() - {asyncio.current_task()}
        for task in leftovers:
            task.cancel()
        await asyncio.gather(*leftovers, return_exceptions=True)


class _Change(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    key: str | None = None
    latency: NonNegativeFloat | None = None
    fault: Fault | None = None
    fault_rate: float = Field(default=1.0, ge=0, le=1)
    retry_after: NonNegativeFloat | None = None
    credits: NonNegativeFloat | None = None
    rate: tuple[NonNegativeInt, PositiveFloat] | None = None
    echo_key: bool = False
    canned: list[SimReply] = []


def control(simulator: Simulator, body: bytes) -> SimReply:
    """Sets the `Behaviour` fields given in the JSON body, on the simulator or on the `key` that the body names."""
    try:
        change = _Change.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]
        field = problem["loc"][0] if problem["loc"] else "body"
        return json_reply({"error": f"{field}: {problem['msg']}"}, 400)
    behaviour = simulator.behaviour if change.key is None else simulator.keys.get(change.key)
    if behaviour is None:
        return json_reply({"error": "key: this simulator has no such key"}, 400)
    names = sorted(change.model_fields_set - {"key"})
    for name in names:
        setattr(behaviour, name, getattr(change, name))
    return json_reply({"changed": names})

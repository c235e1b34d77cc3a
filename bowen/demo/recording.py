"""The demo's recording, made by real calls to its simulated providers."""

from balancer import pipeline
from balancer.core.callers import Caller
from balancer.core.context_request import ContextRequest
from balancer.core.request import SearchRequest, parse
from balancer.gateway import Gateway
from bowen.demo.history import INTERFACE

_QUERIES = ({"query": "why are there two tides a day"}, {"query": "钱塘江大潮 最佳观赏时间", "time_range": "year"})


async def record_a_run() -> None:
    async with Gateway() as gateway:
        caller = Caller(gateway.clients.named("research-agent"), INTERFACE, "ada", recording="simulated-tides")
        for fields in _QUERIES:
            await pipeline.search(gateway, parse(SearchRequest, fields), caller)
        question = {"query": "why are spring tides higher", "read_top": 0}
        await pipeline.context(gateway, parse(ContextRequest, question), caller)

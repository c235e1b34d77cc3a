"""Sets the demo's policy, and makes real searches: some trigger it, and some are recorded."""

from contextlib import suppress

from balancer import pipeline
from balancer.core.callers import Caller
from balancer.core.context_request import ContextRequest
from balancer.core.errors import SearchError
from balancer.core.request import SearchRequest, parse
from balancer.gateway import Gateway
from balancer.models import Client, ClientPolicy, PolicySettings
from bowen.demo.history import INTERFACE

_MADE_UP_KEY = "AKIA" + "SIMULATED2345KEY"
_QUERIES = (
    ("code-review", f"AccessDenied with {_MADE_UP_KEY} on S3"),
    ("support-bot", "refund declined for card 4242 4242 4242 4242"),
    ("research-agent", "Project Falcon launch date"),
)

_RECORDED = ({"query": "why are there two tides a day"}, {"query": "钱塘江大潮 最佳观赏时间", "time_range": "year"})


def set_policies() -> None:
    terms = [{"match": "project falcon", "action": "block"}]
    PolicySettings.objects.update_or_create(pk=1, defaults={"terms": terms, "blocked_domains": ["blocked.example"]})
    ClientPolicy.objects.create(client=Client.objects.get(name="support-bot"), personal_data="redact")


async def make_hits() -> None:
    async with Gateway() as gateway:
        for client, query in _QUERIES:
            caller = Caller(gateway.clients.named(client), INTERFACE, "ada")
            with suppress(SearchError):  # the policy blocks the "Project Falcon" query
                await pipeline.search(gateway, parse(SearchRequest, {"query": query}), caller)


async def record_a_run() -> None:
    async with Gateway() as gateway:
        caller = Caller(gateway.clients.named("research-agent"), INTERFACE, "ada", recording="simulated-tides")
        for fields in _RECORDED:
            await pipeline.search(gateway, parse(SearchRequest, fields), caller)
        question = {"query": "why are spring tides higher", "read_top": 0}
        await pipeline.context(gateway, parse(ContextRequest, question), caller)

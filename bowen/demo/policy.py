"""Sets the demo's policy, and runs searches that trigger it against the simulated providers."""

from contextlib import suppress

from balancer import pipeline
from balancer.core.callers import Caller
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

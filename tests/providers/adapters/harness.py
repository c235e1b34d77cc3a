"""Short ways to put a query to an adapter."""

from datetime import date

import pytest

from bowen.demo.simulators import SIMULATORS, SimReply
from bowen.demo.simulators.messages import html_reply, json_reply
from providers.errors import ProviderError
from providers.exchange import Reply
from providers.models import Provider
from providers.registry import ADAPTERS
from providers.values import Endpoint, Query
from tests.support.wire import sender

TODAY = date(2026, 3, 20)
DATES = {"start_date": date(2026, 3, 2), "end_date": date(2026, 3, 9)}


def adapter_of(kind):
    """The kind, as a provider for its simulator has it."""
    return Provider(kind=kind, **SIMULATORS[kind].provider_fields).adapter


def endpoint_of(kind, url="http://up.sim", key=""):
    return Endpoint(url, key, SIMULATORS[kind].provider_fields.get("options", {}))


def query(text="kiln glaze", **fields):
    return Query(text, TODAY, **fields)


async def sent(kind, text="kiln glaze", **fields):
    """The call that the simulator accepted, and what the adapter made of the reply."""
    sim = SIMULATORS[kind]()
    found = await adapter_of(kind).search(query(text, **fields), endpoint_of(kind, key=sim.new_key()), sender(sim))
    return sim.calls[0], found


def answering(body, status=200, headers=None):
    """A `send` with one reply: bytes as they are, text as a web page, anything else as JSON."""
    render = html_reply if isinstance(body, str) else json_reply
    canned = SimReply(status, body) if isinstance(body, bytes) else render(body, status)

    async def send(call):
        return Reply(status, canned.body, {**canned.headers, **(headers or {})})

    return send


async def parsed(kind, body, status=200, headers=None, **fields):
    return await adapter_of(kind).search(query(**fields), endpoint_of(kind), answering(body, status, headers))


async def failure(kind, body, status=200, headers=None):
    with pytest.raises(ProviderError) as caught:
        await parsed(kind, body, status, headers)
    return caught.value


async def balance(kind, body):
    return await ADAPTERS[kind].check(Endpoint("http://up.sim"), answering(body))

"""A whole Bowen inside the test's own process. Only the wire is simulated and, under `fake_clock`, the time."""

import asyncio
import itertools
import random
import time

import httpx
from django.db import connection
from django.db.models.expressions import RawSQL

from balancer.core.callers import Caller
from balancer.core.request import SearchRequest, parse
from balancer.gateway import Gateway
from balancer.models import Breaker, Client, RoutingSettings, SearchLog
from balancer.pipeline import search
from balancer.storage.changes import read_changes
from bowen.application import build_application
from bowen.config.built_in import add_built_in
from bowen.demo.simulators import SIMULATORS
from providers.models import Provider
from tests.support.wire import simulated_transport


def add_starting_rows():
    """The built-in rows, with the keyless engines off: they search only in tests that add them."""
    add_built_in()
    for provider in Provider.objects.all():
        provider.enabled = "search" not in provider.adapter.operations
        provider.save()
    read_changes({})  # which makes the remaining settings rows, once for all tests


class World:
    def __init__(self):
        self.simulators = {}
        self.gateway = None
        self._numbers = itertools.count(1)
        self._loop = asyncio.get_running_loop()
        self._offset = time.time() - self._loop.time()

    def now(self):
        return self._offset + self._loop.time()

    def set_time(self, moment):
        self._offset = moment.timestamp() - self._loop.time()

    def skip(self, seconds):
        """Move the calendar on, without the idle polling that sleeping so long would run."""
        self._offset += seconds

    async def start(self):
        self.gateway = await Gateway(simulated_transport(self.simulators), self.now, random.Random(7)).__aenter__()
        self.http = self.client_for(on_loopback=True)

    async def stop(self):
        await self.http.aclose()
        await self.gateway.__aexit__(None, None, None)

    async def restart(self):
        await self.stop()
        await self.start()

    def client_for(self, *, on_loopback):
        """An HTTP client to a fresh application, which reads the Django settings as they are now."""
        app = build_application(self.gateway, on_loopback=on_loopback)
        return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")

    async def sync(self):
        """Make the gateway see rows that the test has changed, and store its own state."""
        await self.gateway.follow()
        await self.gateway.runtime.ledger.save()

    async def add(self, kind, keys=1, *, name=None, latency=None, key_fields=None, **fields):
        """A simulated provider, after those added before it. Its keys are `list(simulator.keys)`."""
        name = name or kind
        simulator = self.simulators[name] = SIMULATORS[kind]()
        simulator.behaviour.latency = latency
        usual = {"kind": kind, "enabled": True, "base_url": f"http://{name}.sim", "priority": len(self.simulators)}
        usual |= simulator.provider_fields
        provider, _ = Provider.objects.update_or_create(name=name, defaults=usual | fields)
        if provider.adapter.needs_key:
            provider.add_keys([simulator.new_key() for _ in range(keys)], **key_fields or {})
        await self.sync()
        return simulator

    async def change(self, row, **fields):
        row.refresh_from_db()
        for name, value in fields.items():
            setattr(row, name, value)
        row.save()
        await self.sync()

    async def route(self, **fields):
        await self.change(RoutingSettings.load(), **fields)

    async def token(self, name="app", **fields):
        token = Client.objects.create(name=name, **fields).issue_token()
        await self.sync()
        return token

    async def search(self, query=None, *, client="anonymous", run="", **fields):
        """With no query, each search has a new one."""
        caller = Caller(self.gateway.clients.named(client), "test", run=run)
        request = parse(SearchRequest, {"query": query or f"tides {next(self._numbers)}", **fields})
        return await search(self.gateway, request, caller)

    async def many(self, count, at_once=1, **fields):
        """Replies, and the errors of searches that failed."""
        left, replies = iter(range(count)), []

        async def work():
            for _ in left:
                replies.extend(await asyncio.gather(self.search(**fields), return_exceptions=True))

        await asyncio.gather(*(work() for _ in range(at_once)))
        return replies

    async def breaker(self, provider, key_number=None):
        """The stored row of a provider, or of one of its keys by position."""
        await self.sync()
        rows = Breaker.objects.filter(provider__name=provider)
        return rows.get(key=None) if key_number is None else rows.exclude(key=None).order_by("key_id")[key_number]

    def rows(self):
        """Oldest first. On the fake clock several share a time, and PostgreSQL must be told to keep their order."""
        as_written = [RawSQL("xmin::text::bigint", ()), RawSQL("ctid", ())] if connection.vendor == "postgresql" else []
        return list(SearchLog.objects.order_by("created_at", *as_written))

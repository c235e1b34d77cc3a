"""Lets identical calls in flight share the work of the first."""

import asyncio
from dataclasses import replace
from typing import TypeVar

from balancer.context import Next, RequestContext
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.reading_reply import ReadingResults
from balancer.core.reading_request import ExtractRequest
from balancer.core.reply import SearchResults
from balancer.core.request import SearchRequest

R = TypeVar("R", SearchRequest, ExtractRequest)
T = TypeVar("T", SearchResults, ReadingResults)


async def coalesce(context: RequestContext[R], call_next: Next[R, T]) -> T:
    if not context.request.cache:
        return await call_next(context)
    gateway, record, client = context.gateway, context.record, context.caller.client
    # One client's short deadline or spent budget must not fail another's call.
    flight = (context.key, context.request.timeout, client.name if client.has_budget else None)
    is_first = False

    def start() -> "asyncio.Task[T]":
        nonlocal is_first
        is_first = True
        record.shared_tasks.append(task := gateway.runtime.spawn(call_next(context)))
        return task

    while True:
        try:
            found: T = await gateway.single_flight.join(flight, start)
        except SearchError as error:
            if is_first:
                raise
            # The first caller's share of a queue was full, but this one has its own.
            if error.code == ErrorCode.TOO_MANY_CALLS:
                continue
            # Those providers saw this query too, but the first caller's row has the cost.
            record.attempts += [replace(each, credits=0, cost=0) for each in error.attempts]
            # The first caller's deadline was earlier, so retry after its timeout if half of our own time is left.
            if error.status != 504 or context.seconds_left() < (context.deadline - record.started) / 2:
                raise
        else:
            if is_first:
                return found
            record.saved += found.cost
            return replace(found, cached=True)

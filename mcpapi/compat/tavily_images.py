"""Implements Tavily's `include_images` with any provider, for both the Tavily facade and the Tavily toolset."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from balancer.core.callers import Caller
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.reply import SearchReply
from balancer.core.request import SearchRequest
from balancer.gateway import Gateway
from balancer.pipeline import search

_IMAGES = 5
_NO_PROVIDER = "none came with the results, and no provider that this client may use has images."
# Overrides for the extra image search. It keeps the original's filters and providers, and resets the page options.
_FOR_IMAGES = {
    "topic": "images",
    "max_results": _IMAGES,
    "page": 1,
    "search_depth": "basic",
    "scene": None,
    "include_answer": False,
    "read_top": 0,
    "rerank": False,
    "max_chars": None,
}


async def with_images(gateway: Gateway, request: SearchRequest, caller: Caller, reply: SearchReply) -> SearchReply:
    """Adds images to a reply that has none, by an extra search if needed. If that cannot be done, adds a note."""
    if reply.images:
        return reply
    found = reply
    if request.topic != "images":
        offered = any(caller.client.may_use(pool.config.name) for pool in gateway.pools.searching("images"))
        if not offered and gateway.replay_file is None:
            return _noted(reply, _NO_PROVIDER)
        mode = "free" if request.mode == "free" else "first"
        try:
            found = await search(
                gateway, request.model_copy(update=_FOR_IMAGES | {"mode": mode}).with_passthrough(None), caller
            )
        except SearchError as error:
            # If a recording lacks the image search, no provider offered images when it was made: give the same note.
            return _noted(reply, _NO_PROVIDER if error.code == ErrorCode.NOT_RECORDED else error.message)
        attempts, notes = [*reply.attempts, *found.attempts], list(dict.fromkeys([*reply.notes, *found.notes]))
        reply = replace(reply, attempts=attempts, notes=notes, cost_usd=reply.cost_usd + found.cost_usd)
    return replace(reply, images=[replace(each.image, description=each.title) for each in found.results if each.image])


def listed_images(reply: SearchReply, *, described: bool) -> Sequence[Any]:
    """The reply's images in Tavily's format: URLs, or objects if descriptions were asked for."""
    return [
        {"url": each.url, "description": each.description or ""} if described else each.url for each in reply.images
    ]


def _noted(reply: SearchReply, reason: str) -> SearchReply:
    return replace(reply, notes=[*reply.notes, f"include_images gave none: {reason}"])

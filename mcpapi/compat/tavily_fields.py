"""Translates between Tavily's fields and Bowen's, for both the Tavily facade and the Tavily toolset."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from balancer.core.callers import Caller
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.reading_request import Patterns
from balancer.core.reply import Result, SearchReply
from balancer.core.request import MAX_READ_TOP, Derived, Parsed, Request, SearchRequest, parse
from balancer.gateway import Gateway
from balancer.pipeline import search
from providers.countries import code_of
from providers.values import RANGE_DAYS

# By field: Tavily values that Bowen lacks, each mapped to the nearest value that other providers accept.
NEAREST: Mapping[str, Mapping[str, Any]] = {
    "topic": {"finance": "general"},
    "search_depth": {"fast": "basic", "ultra-fast": "basic"},
    "include_answer": {"basic": True, "advanced": True},
    "time_range": {name[0]: name for name in RANGE_DAYS},
}
MAX_PAGES_READ = MAX_READ_TOP  # the `read_top` value that emulates `include_raw_content`
PATH_FIELDS = {"select_paths": "include_paths", "exclude_paths": "exclude_paths"}  # Tavily's names, and Bowen's


class _PathList(Request):
    patterns: Patterns = ()


def path_fields(given: Mapping[str, Any]) -> dict[str, Any]:
    """Tavily's path patterns as Bowen's fields. A list that RE2 refuses is left out, for a Tavily upstream to apply."""
    fields = {}
    for tavilys, bowens in PATH_FIELDS.items():
        with suppress(SearchError):
            if patterns := parse(_PathList, {"patterns": given.get(tavilys)}).request.patterns:
                fields[bowens] = patterns
    return fields


# Where Tavily's name for a country is not one that ISO 3166 has.
_COUNTRY_CODES = {"brunei": "BN", "cape verde": "CV", "ivory coast": "CI", "russia": "RU", "turkey": "TR"}
_RANGES = {days: name for name, days in RANGE_DAYS.items()} | {30: "month", 365: "year"}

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


def country_code(name: str) -> str:
    if len(name) == 2:
        return name
    if not (code := _COUNTRY_CODES.get(name) or code_of(name)):
        raise ValueError("must be a country's English name, such as united states, or its ISO code")
    return code


def with_relevance(results: Sequence[Result]) -> Sequence[Result]:
    """The results with Tavily's `score`, which callers compare with thresholds from 0 to 1.

    It is the provider's own where there is one, unless any of them shows that it is on another scale.
    """
    if not all(0 <= (each.provider_score or 0) <= 1 for each in results):
        return results
    return [each if each.provider_score is None else replace(each, score=each.provider_score) for each in results]


def explicit_defaults(given: Mapping[str, Any]) -> dict[str, str]:
    """The fields explicitly set to their defaults. They must reach Tavily, or `auto_parameters` may override them."""
    defaults = {"search_depth": "basic", "topic": "general"}
    return {name: value for name, value in defaults.items() if str(given.get(name)).strip().lower() == value}


def look_back(days: int, fields: Mapping[str, Any], now: float) -> dict[str, Any]:
    """Converts `days` to a time range or start date. Like Tavily, only for news: older SDKs always send `days`."""
    is_news = str(fields.get("topic")).strip().lower() == "news"
    if not days or not is_news or any(map(fields.get, ("time_range", "start_date", "end_date"))):
        return {}
    if days in _RANGES:
        return {"time_range": _RANGES[days]}
    return {"start_date": Derived(datetime.fromtimestamp(now, UTC).date() - timedelta(days), f"{days} days ago")}


async def with_images(
    gateway: Gateway, asked: Parsed[SearchRequest], caller: Caller, reply: SearchReply
) -> SearchReply:
    """Adds images to a reply that has none, by an extra search if needed. If that cannot be done, adds a note."""
    if reply.images:
        return reply
    found, request = reply, asked.request
    if request.topic != "images":
        offered = any(caller.client.may_use(pool.config.name) for pool in gateway.pools.searching("images"))
        if not offered and gateway.replay_file is None:
            return _noted(reply, _NO_PROVIDER)
        mode = "free" if request.mode == "free" else "first"
        for_images = request.model_copy(update=_FOR_IMAGES | {"mode": mode})
        details = replace(asked.details, count_clamped=False)
        try:
            found = await search(gateway, Parsed(for_images, details), caller)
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

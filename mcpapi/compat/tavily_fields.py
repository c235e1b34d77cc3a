"""Translates between Tavily's fields and Bowen's, for both the Tavily facade and the Tavily toolset."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from balancer.core.reply import Result
from balancer.core.request import MAX_READ_TOP, Derived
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

# Where Tavily's name for a country is not one that ISO 3166 has.
_COUNTRY_CODES = {"brunei": "BN", "cape verde": "CV", "ivory coast": "CI", "russia": "RU", "turkey": "TR"}
_RANGES = {days: name for name, days in RANGE_DAYS.items()} | {30: "month", 365: "year"}


def country_code(name: str) -> str:
    if len(name) == 2:
        return name
    if not (code := _COUNTRY_CODES.get(name) or code_of(name)):
        raise ValueError("must be a country's English name, such as united states, or its ISO code")
    return code


def relevance(result: Result) -> float:
    """Tavily's `score`, which callers compare with thresholds: the provider's own, where there is one."""
    return result.score if result.provider_score is None else result.provider_score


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

"""Reads a call as rules 1 did, so that it still finds what was recorded under them.

A recording holds a call as it was after validation and redaction. Rules 2 changed both in the ways undone here.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from balancer.policy.screen import REDACTED
from balancer.recordings.calls import Json, RecordableCall
from providers.hosts import by_idna_2003

_SEARCH = (
    "query max_results page mode providers fallback scene topic search_depth time_range start_date end_date "
    "include_domains exclude_domains country language safe_search include_answer read_top rerank max_chars"
)
_SITE = "url providers fallback max_depth limit instructions"
_FIELDS = {
    operation: frozenset([*names.split(), "passthrough"])
    for operation, names in {
        "search": _SEARCH,
        "context": f"{_SEARCH} queries",
        "extract": "urls providers fallback query format max_chars offset",
        "crawl": f"{_SITE} format max_chars",
        "map": _SITE,
    }.items()
}
# What a tool's argument of 0 or false became, where that was not the value itself.
_FROM_ZERO: Mapping[str, Json] = {
    "max_results": {"max_results": 1},
    "count": {"max_results": 1},
    "safe_search": {"safe_search": "off"},
}
# Tavily's fields that rules 1 only passed on, and the fields that they also fill under rules 2.
_FROM_TAVILY = {"select_paths": "include_paths", "exclude_paths": "exclude_paths"}
_IMAGE_TAG = re.compile(r"(://[^\s/:?#]{0,128}:)[^\s/?#]{1,128}(?=@sha(?:256|384|512):)")
_STARTS_LIKE_A_KEY = re.compile(r"(?<![A-Za-z0-9])(?:sk-|tvly-|nvapi-|jina_|hv[sb]\.|bw[apr]?-)[\w-]{20,}", re.ASCII)
_PASSWORD_AFTER_SCHEME = re.compile(r"\A(\w{1,16}://)[^/?#]*@")
_LONG_WORD = re.compile(r"[A-Za-z0-9]{16,}")


def ignored_fields(call: RecordableCall) -> set[str]:
    """The call's fields that rules 1 did not know."""
    passed_on = call.request.get("passthrough", {})
    restated = {field for tavilys, field in _FROM_TAVILY.items() if tavilys in passed_on}
    return call.request.keys() - _FIELDS.get(call.operation, frozenset()) - restated


def as_first_read(call: RecordableCall, placeholders: Mapping[str, Any]) -> list[RecordableCall]:
    """The forms in which rules 1 may have recorded the call, given the zeros that its tool took as omitted."""
    if not (known := _FIELDS.get(call.operation)):
        return []
    given = {name: _value(name, value) for name, value in call.request.items() if name in known}
    for name, zero in placeholders.items():
        given |= {field: value for field, value in _FROM_ZERO.get(name, {name: zero}).items() if field in known}
    defaults = {name: _value(name, value) for name, value in call.defaults.items() if name in known - given.keys()}
    first = replace(call, request=given, defaults=defaults, rules=1)
    # The Tavily toolset passed its other arguments on, and every other tool ignored them.
    if others := {name: placeholders[name] for name in placeholders.keys() - known - _FROM_ZERO.keys()}:
        return [replace(first, request=given | {"passthrough": given.get("passthrough", {}) | others}), first]
    return [first]


def with_first_urls(call: RecordableCall, unmasked: Mapping[str, str]) -> RecordableCall:
    """Rules 1 masked a URL's password only after a plain scheme."""
    if not (unmasked and "urls" in call.request):
        return call
    urls = [_PASSWORD_AFTER_SCHEME.sub(r"\1***@", unmasked.get(url, url)) for url in call.request["urls"]]
    return replace(call, request=call.request | {"urls": urls})


def with_first_topic(call: RecordableCall, interface: str) -> RecordableCall:
    """Rules 1 ignored Perplexity's `search_mode`, which is the only way to give a topic there."""
    if interface != "perplexity":
        return call
    return replace(call, request={name: value for name, value in call.request.items() if name != "topic"})


def _value(name: str, value: Any) -> Any:
    if name in ("include_domains", "exclude_domains"):
        return sorted({by_idna_2003(host) for host in value})
    if name == "queries":
        return [_redacted(query) for query in value]
    return _redacted(value) if name in ("query", "instructions") and value else value


def _redacted(text: str) -> str:
    """Rules 1 took an image's tag for a password, and words run together after a key's prefix for a key."""
    return _STARTS_LIKE_A_KEY.sub(_redacted_name, _IMAGE_TAG.sub(rf"\1{REDACTED}", text))


def _redacted_name(name: re.Match[str]) -> str:
    return name[0] if all(word.islower() for word in _LONG_WORD.findall(name[0])) else REDACTED

"""Parallel's search API."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any, Self

from providers.declared.adapter import Declared
from providers.exchange import Call
from providers.values import Endpoint, Query

_CREDITS_OF_MODE = {"turbo": 0.2, "fast": 0.2, "basic": 1.0, "advanced": 1.0}
_MODES = tuple(_CREDITS_OF_MODE)
_INCLUDED_HITS = 10
_CREDITS_A_FURTHER_HIT = 0.2


class Parallel(Declared):
    kind = "parallel"
    label = "Parallel"
    base_url = "https://api.parallel.ai"
    key_page = "https://platform.parallel.ai"
    price = 0.005
    takes_endings = True
    mode = "basic"  # for a search that does not ask for depth `advanced`
    request = {
        "path": "/v1/search",
        "headers": {"x-api-key": "{key}"},
        "json": {
            "search_queries": ["{query}"],
            "mode": "{search_depth}",
            "advanced_settings": {
                "max_results": "{max_results}",
                "location": "{country}",
                "source_policy": {
                    "after_date": "{since}",
                    "include_domains": "{include_domains}",
                    "exclude_domains": "{exclude_domains}",
                },
            },
        },
        "max_hits": 20,
    }
    response = {
        "results": "results",
        "title": "title",
        "url": "url",
        "snippet": "excerpts",
        "published": "publish_date",
        "markup": "markdown",
    }

    def check_options(self, options: Mapping[str, Any]) -> None:
        super().check_options(options)
        if options.get("mode", self.mode) not in _MODES:
            raise ValueError(f"mode must be one of: {', '.join(_MODES)}.")

    def with_options(self, options: Mapping[str, Any]) -> Self:
        if options.get("mode") not in _MODES:
            return self
        adapter = copy(self)
        adapter.mode = options["mode"]
        return adapter

    def credits(self, query: Query) -> float:
        further = max(min(query.max_results, self.max_hits) - _INCLUDED_HITS, 0)
        mode = "advanced" if query.search_depth == "advanced" else self.mode
        return _CREDITS_OF_MODE[mode] + further * _CREDITS_A_FURTHER_HIT

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        include, exclude = _with_dotted_endings(query.include_domains), _with_dotted_endings(query.exclude_domains)
        call = super().build(replace(query, include_domains=include, exclude_domains=exclude), endpoint)
        if query.search_depth == "basic" and self.mode != "basic":
            call.json["mode"] = self.mode
        return call


def _with_dotted_endings(domains: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(domain if "." in domain else f".{domain}" for domain in domains)

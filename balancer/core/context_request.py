"""The request of `context`: a question, to be answered with the best passages of the pages that a search finds."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from balancer.core.details import CallDetails
from balancer.core.field_types import Count, Number, QueryText
from balancer.core.request import SearchRequest, is_absent

MAX_MORE_QUERIES = 4
MAX_READ_TOP = 10
MIN_CHARS = 500
MAX_CHARS = 1_000_000


def _listed(value: object) -> object:
    """Splits a text into one query a line, since a query may hold commas. Some models send a list as its JSON."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value) if value.lstrip().startswith('["') else value
    if isinstance(value, str):
        value = value.splitlines()
    return [each for each in value if not is_absent(each)] if isinstance(value, list) else value


class ContextRequest(SearchRequest):
    query: QueryText = Field(description="The question. May hold site: and after:.")
    queries: Annotated[
        tuple[QueryText, ...], Field(max_length=MAX_MORE_QUERIES, fail_fast=True), BeforeValidator(_listed)
    ] = Field((), description=f"Up to {MAX_MORE_QUERIES} more wordings or sub-questions, searched too.")
    max_results: Count = Field(10, description="How many results to consider for each query, 1 to 20.")
    read_top: Annotated[int, Field(ge=0, le=MAX_READ_TOP), Number] | None = Field(  # type: ignore[assignment]
        None, description=f"How many pages to read, 0 to {MAX_READ_TOP}. Default: all."
    )
    max_chars: Annotated[int, Field(ge=MIN_CHARS, le=MAX_CHARS), Number] = Field(
        4000, description=f"The most characters of evidence, at least {MIN_CHARS}."
    )

    @property
    def all_queries(self) -> list[str]:
        return list(dict.fromkeys((self.query, *self.queries)))

    @property
    def subject(self) -> str:
        return " | ".join(self.all_queries)

    def notes(self, details: CallDetails) -> list[str]:
        ignored = ["include_answer was ignored, because context gives only passages."] if self.include_answer else []
        return ignored + super().notes(details)

    def query_options(self) -> dict[str, Any]:
        return super().query_options() | {"include_answer": False, "with_content": self.read_top != 0}


def context_defaults(search_defaults: Mapping[str, Any]) -> dict[str, Any]:
    """A client's search defaults, without the fields that mean something else in a `context` request."""
    return {
        name: value
        for name, value in search_defaults.items()
        if name not in ("max_chars", "read_top", "include_answer")
    }

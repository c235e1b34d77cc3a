"""The search request. Every interface validates with it, and the tool and OpenAPI schemas derive from it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from balancer.core.details import CallDetails
from balancer.core.errors import SearchError
from balancer.core.field_types import (
    MAX_RESULTS,
    Adjustments,
    Count,
    Country,
    Day,
    Domains,
    Fallback,
    Items,
    Language,
    Name,
    Number,
    QueryText,
    RecordingName,
    Replay,
    SafeSearchLevel,
    Word,
)
from balancer.core.read_only import read_only
from pagetext.characters import one_line
from providers.values import Depth, Query, TimeRange, Topic

MAX_READ_TOP = 5
MAX_PAGE = 10
MAX_FIELDS = 200

Mode = Literal["first", "merge", "smart", "free", "answer"]
MODES: Mapping[Mode, str] = {
    "first": "the first provider that succeeds (default)",
    "merge": "all providers at once, merged",
    "smart": "the best two for the query",
    "free": "keyless engines only",
    "answer": "a written answer with sources",
}


def describe_modes(modes: Mapping[Mode, str]) -> str:
    return " ".join(f"{mode}: {meaning}." for mode, meaning in modes.items())


class Derived(NamedTuple):
    """A field's value that an interface worked out from today's date or this install's providers.

    A recording matches on what the caller `said`, which is the same on another day and another install.
    """

    value: Any
    said: Any


class Request(BaseModel):
    """A validated call. Unknown fields are kept, so that the reply can say that they were ignored."""

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, defer_build=True)

    @property
    def subject(self) -> str:
        """What the call is about, as the audit lists it: the query, or the URLs to read."""
        raise NotImplementedError

    def notes(self, details: CallDetails) -> list[str]:
        """What the caller should know about how the request was understood."""
        notes = list(details.policy_notes)
        if details.unknown_fields:
            notes.append(f"Unknown fields were ignored: {one_line(', '.join(details.unknown_fields))[:200]}.")
        return notes


class SearchRequest(Request):
    query: QueryText = Field(description="What to search for. May hold site:, -site:, filetype:, after: and before:.")
    max_results: Count = Field(5, description="How many results, 1 to 20.")
    page: Annotated[int, Field(ge=1, le=MAX_PAGE), Number] = Field(1, description="Page of results, 1 to 10.")
    mode: Annotated[Mode, Word] | None = Field(None, description=describe_modes(MODES))
    providers: Annotated[tuple[Name, ...], Field(max_length=50, fail_fast=True), Items] = Field(
        (), description="Names of providers to prefer, in order."
    )
    fallback: Fallback = Field(True, description="false allows only the providers named.")
    scene: Name | None = Field(None, description="For mode smart: auto, tech, deep_qa or news_realtime.")
    topic: Annotated[Topic, Word] = Field("general", description="news for recent events; academic for papers.")
    search_depth: Annotated[Depth, Word] = Field("basic", description="advanced is slower and costs more.")
    time_range: Annotated[TimeRange, Word] | None = Field(None, description="Only results this recent.")
    start_date: Day | None = Field(None, description="Earliest date, YYYY-MM-DD. Overrides time_range.")
    end_date: Day | None = Field(None, description="Latest date, YYYY-MM-DD.")
    include_domains: Domains = Field((), description="Only these hosts and their subdomains.")
    exclude_domains: Domains = Field((), description="Never these hosts or their subdomains.")
    country: Country | None = Field(None, description="ISO country code, such as US.")
    language: Language | None = Field(None, description="ISO language code, such as en or zh.")
    safe_search: SafeSearchLevel | None = Field(None, description="How strictly to leave out adult content.")
    include_answer: bool = Field(False, description="Also ask for a short summary.")
    read_top: Annotated[int, Field(ge=0, le=MAX_READ_TOP), Number] = Field(
        0, description="Read the first N result pages (0 to 5) into content."
    )
    rerank: bool = Field(False, description="Fetch more results, and keep the best.")
    max_chars: Annotated[int, Field(ge=1, le=10**9), Number] | None = Field(
        None, description="Budget for the whole reply."
    )
    cache: bool = Field(True, description="false forces a fresh search.")
    timeout: Annotated[float, Field(gt=0, le=600), Number] | None = Field(
        None, description="Deadline for the whole search, in seconds."
    )
    recording: RecordingName = None
    replay: Replay = False

    @field_validator("end_date")
    @classmethod
    def _not_before_start(cls, end: date | None, info: ValidationInfo) -> date | None:
        if end and (start := info.data.get("start_date")) and end < start:
            raise ValueError("is before start_date")
        return end

    @property
    def subject(self) -> str:
        return self.query

    def notes(self, details: CallDetails) -> list[str]:
        notes = []
        if details.count_clamped:
            more = " Use page for more." if self.max_results == MAX_RESULTS else ""
            notes.append(f"max_results is from 1 to {MAX_RESULTS}, so {self.max_results} was used.{more}")
        if self.time_range and (self.start_date or self.end_date):
            notes.append("time_range was ignored, because start_date and end_date override it.")
        if self.scene and self.mode != "smart":
            notes.append("scene was ignored, because only mode smart has scenes.")
        if widened := [host for host in self.include_domains + self.exclude_domains if host in details.widened_hosts]:
            hosts = ", ".join(dict.fromkeys(widened))[:200]
            notes.append(f"Domain filters take no path, so they cover all of {hosts}.")
        return notes + super().notes(details)

    def upstream_query(self, today: date, passthrough: Mapping[str, Any]) -> Query:
        """Builds the `Query` for adapters, with the text as typed: operators are not yet turned into filters."""
        return Query(self.query, today, extras=passthrough, **self.query_options())

    def query_options(self) -> dict[str, Any]:
        """The arguments for `Query` but its text and extras. Fields that both classes have are copied by name."""
        values = self.__dict__
        fields = {name: values[name] for name in _QUERY_FIELDS}
        fields["with_content"] = False
        for name in ("include_domains", "exclude_domains"):  # sorted, so that their order is not in the cache key
            fields[name] = fields[name] and tuple(sorted(set(fields[name])))
        if self.start_date or self.end_date:
            fields["time_range"] = None
        return fields


_QUERY_FIELDS = tuple(name for name in Query.__dataclass_fields__ if name in SearchRequest.model_fields)

R = TypeVar("R", bound=Request, covariant=True)


@read_only
class Parsed(Generic[R]):
    """What an interface hands to the pipeline."""

    request: R
    details: CallDetails

    def with_details(self, **changes: Any) -> "Parsed[R]":
        return Parsed(self.request, replace(self.details, **changes))


def parse(kind: type[R], data: object, defaults: Mapping[str, Any] | None = None) -> Parsed[R]:
    """Validates what a caller sent, with `defaults` for missing fields. A null or empty value counts as missing."""
    if not isinstance(data, Mapping):
        raise SearchError.bad_input(None, "The request must be a JSON object.")
    if len(data) > MAX_FIELDS:
        raise SearchError.bad_input(None, f"The request is over the limit of {MAX_FIELDS} fields.")
    given = {name: value for name, value in data.items() if not is_absent(value)}
    if derived := {name: value for name, value in given.items() if type(value) is Derived}:
        given |= {name: each.value for name, each in derived.items()}
        given = {name: value for name, value in given.items() if not is_absent(value)}
    adjusted = Adjustments()
    try:
        request = kind.model_validate({**defaults, **given} if defaults else given, context=adjusted)
    except ValidationError as invalid:
        first = invalid.errors(include_url=False, include_input=False)[0]
        problem = "is required" if first["type"] == "missing" else first["msg"].removeprefix("Value error, ")
        if len(first["loc"]) > 1 and isinstance(place := first["loc"][1], int):
            # Name the entry by position, because the policy has not yet screened its text.
            problem = f"entry {place + 1}: {problem}"
        raise SearchError.bad_input(str(first["loc"][0]) if first["loc"] else None, problem) from None
    details = CallDetails(
        defaulted={name: vars(request).get(name) for name in defaults or () if name not in given},
        derived={name: each.said for name, each in derived.items()},
        unknown_fields=tuple(request.model_extra or ()),
        count_clamped=adjusted.count_clamped,
        widened_hosts=tuple(adjusted.widened_hosts),
        names_without_ending=tuple(adjusted.names_without_ending),
        unmasked_urls=adjusted.unmasked_urls,
    )
    return Parsed(request, details)


class RecordingChoice(Request):
    """Validates only `recording` and `replay`, for headers and for interfaces that imitate another product."""

    recording: RecordingName = None
    replay: Replay = False


def is_absent(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())

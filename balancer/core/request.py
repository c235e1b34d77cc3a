"""The search request. Every interface validates with it, and the tool and OpenAPI schemas derive from it."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from balancer.core.errors import SearchError
from balancer.core.field_types import (
    MAX_RESULTS,
    ClampedCount,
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
    WidenedHost,
    Word,
)
from balancer.core.operators import Operators
from balancer.core.reply import SearchReply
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


class Origin(NamedTuple):
    """Records which fields of a request came from defaults, and which were derived by an interface."""

    defaulted: Mapping[str, Any] = {}  # by field, the default value that was used
    derived: Mapping[str, Any] = {}  # by field, what the caller sent (`Derived.said`)


class Request(BaseModel):
    """A validated call. Unknown fields are kept, so that the reply can say that they were ignored."""

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, defer_build=True)

    # Not a field, since only the Tavily facade and toolset may set it.
    _passthrough: Mapping[str, Any] | None = None

    @property
    def origin(self) -> Origin:
        origin: Origin = (self.__pydantic_private__ or {}).get("_origin", Origin())
        return origin

    @property
    def passthrough(self) -> Mapping[str, Any]:
        """Tavily's own fields, which reach a Tavily upstream unchanged."""
        return (self.__pydantic_private__ or {}).get("_passthrough") or {}

    @property
    def subject(self) -> str:
        """What the call is about, as the audit lists it: the query, or the URLs to read."""
        raise NotImplementedError

    def with_passthrough(self, fields: Mapping[str, Any] | None) -> Self:
        if not fields:
            return self
        request = self.model_copy()
        request._passthrough = dict(fields)
        return request

    def notes(self) -> list[str]:
        """What the caller should know about how the request was understood."""
        ignored = one_line(", ".join(self.model_extra))[:200] if self.model_extra else ""
        of_policy: list[str] = (self.__pydantic_private__ or {}).get("_policy_notes", [])
        return [*of_policy, f"Unknown fields were ignored: {ignored}."] if ignored else of_policy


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

    _text_frame: Callable[[SearchReply], int] | None = None
    _operators: Operators | None = None

    @field_validator("end_date")
    @classmethod
    def _not_before_start(cls, end: date | None, info: ValidationInfo) -> date | None:
        if end and (start := info.data.get("start_date")) and end < start:
            raise ValueError("is before start_date")
        return end

    @property
    def subject(self) -> str:
        return self.query

    @property
    def text_frame(self) -> Callable[[SearchReply], int] | None:
        """A function that measures the overhead of the plain-text reply: its size without the results' texts.

        None unless the interface has a plain-text format.
        """
        return (self.__pydantic_private__ or {}).get("_text_frame")

    def with_text_frame(self, measure: Callable[[SearchReply], int]) -> Self:
        request = self.model_copy()
        request._text_frame = measure
        return request

    @property
    def operators(self) -> Operators | None:
        """The query's operators, such as `site:`, once the pipeline has parsed them."""
        return (self.__pydantic_private__ or {}).get("_operators")

    def with_operators(self, operators: Operators) -> Self:
        request = self.model_copy()
        request._operators = operators
        return request

    def notes(self) -> list[str]:
        notes = []
        if isinstance(self.max_results, ClampedCount):
            more = " Use page for more." if self.max_results == MAX_RESULTS else ""
            notes.append(f"max_results is from 1 to {MAX_RESULTS}, so {self.max_results} was used.{more}")
        if self.time_range and (self.start_date or self.end_date):
            notes.append("time_range was ignored, because start_date and end_date override it.")
        if self.scene and self.mode != "smart":
            notes.append("scene was ignored, because only mode smart has scenes.")
        if widened := [host for host in self.include_domains + self.exclude_domains if isinstance(host, WidenedHost)]:
            hosts = ", ".join(dict.fromkeys(widened))[:200]
            notes.append(f"Domain filters take no path, so they cover all of {hosts}.")
        return notes + super().notes()

    def upstream_query(self, today: date) -> Query:
        """Builds the `Query` for adapters, with the text as typed: operators are not yet turned into filters."""
        return Query(self.query, today, **self.query_options())

    def query_options(self) -> dict[str, Any]:
        """The arguments for `Query` other than the text. Fields that both classes have are copied by name."""
        values = self.__dict__
        fields = {name: values[name] for name in _QUERY_FIELDS}
        fields["extras"], fields["with_content"] = self.passthrough, False
        for name in ("include_domains", "exclude_domains"):  # sorted, so that their order is not in the cache key
            fields[name] = fields[name] and tuple(sorted(set(fields[name])))
        if self.start_date or self.end_date:
            fields["time_range"] = None
        return fields


_QUERY_FIELDS = tuple(name for name in Query.__dataclass_fields__ if name in SearchRequest.model_fields)

R = TypeVar("R", bound=Request)


def parse(kind: type[R], data: object, defaults: Mapping[str, Any] | None = None) -> R:
    """Validates what a caller sent, with `defaults` for missing fields. A null or empty value counts as missing."""
    if not isinstance(data, Mapping):
        raise SearchError.bad_input(None, "The request must be a JSON object.")
    if len(data) > MAX_FIELDS:
        raise SearchError.bad_input(None, f"The request is over the limit of {MAX_FIELDS} fields.")
    given = {name: value for name, value in data.items() if not is_absent(value)}
    if derived := {name: value for name, value in given.items() if type(value) is Derived}:
        given |= {name: each.value for name, each in derived.items()}
        given = {name: value for name, value in given.items() if not is_absent(value)}
    try:
        request = kind.model_validate({**defaults, **given} if defaults else given)
    except ValidationError as invalid:
        first = invalid.errors(include_url=False, include_input=False)[0]
        problem = "is required" if first["type"] == "missing" else first["msg"].removeprefix("Value error, ")
        if len(first["loc"]) > 1 and isinstance(place := first["loc"][1], int):
            # Name the entry by position, because the policy has not yet screened its text.
            problem = f"entry {place + 1}: {problem}"
        raise SearchError.bad_input(str(first["loc"][0]) if first["loc"] else None, problem) from None
    if defaults or derived:
        assert request.__pydantic_private__ is not None
        said = {name: each.said for name, each in derived.items()}
        defaulted = {name: vars(request).get(name) for name in defaults or () if name not in given}
        request.__pydantic_private__["_origin"] = Origin(defaulted, said)
    return request


class RecordingChoice(Request):
    """Validates only `recording` and `replay`, for headers and for interfaces that imitate another product."""

    recording: RecordingName = None
    replay: Replay = False


def is_absent(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())

"""The schema of a declaration, and its validation."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

import jmespath
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from providers.declared import problems
from providers.declared.template import FILTERS_OF, FORMATS, placeholders

MAX_CHARS = 20_000

_HEADER_NAME = re.compile(r"[A-Za-z0-9-]+")
_SET_BY_BOWEN = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
_HOLDS_A_SECRET = re.compile(r"authorization|cookie|(.*[-_])?((api)?key|(access)?token|secret|password)", re.IGNORECASE)

S = TypeVar("S", bound=BaseModel)


def _compiled(path: str) -> str:
    try:
        jmespath.compile(path)
    except (ValueError, RecursionError):
        raise ValueError(problems.NOT_JMESPATH) from None
    return path


def _as_text(value: object) -> object:
    if isinstance(value, Mapping):  # YAML reads an unquoted {placeholder} as a mapping
        raise ValueError(problems.NOT_TEXT)
    return str(value).lower() if isinstance(value, bool) else value


Path = Annotated[str, AfterValidator(_compiled)]
Text = Annotated[str, BeforeValidator(_as_text)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True)


class RequestSpec(_Part):
    method: Annotated[Literal["GET", "POST"], BeforeValidator(lambda name: str(name).upper())] | None = None
    path: Text = ""
    params: dict[str, Text] = {}
    headers: dict[str, Text] = {}
    body: Any = Field(None, alias="json")
    values: dict[str, dict[str, Any]] = {}
    topics: list[Literal["general", "news", "academic"]] = Field(["general", "news"], min_length=1)
    site_operators: bool = False
    max_hits: int = Field(50, ge=1, le=100)
    max_page: int = Field(10, ge=1, le=100)
    max_query_chars: int = Field(2000, ge=10, le=2000)

    @property
    def used(self) -> set[str]:
        return {name for name, _ in placeholders([self.path, self.params, self.headers, self.body])}

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if self.path and not re.fullmatch(r"/[^?#\s\\]*", self.path):
            raise ValueError(problems.BAD_PATH)
        if self.method == "GET" and self.body is not None:
            raise ValueError(problems.GET_WITH_JSON)
        for name, value in self.headers.items():
            if not _HEADER_NAME.fullmatch(name) or name.lower() in _SET_BY_BOWEN:
                raise ValueError(problems.BAD_HEADER_NAME)
            if not (value.isascii() and value.isprintable()):
                raise ValueError(problems.BAD_HEADER % {"name": name})
        fields = self.headers | self.params | (self.body if isinstance(self.body, dict) else {})
        for name, value in fields.items():
            if _HOLDS_A_SECRET.fullmatch(name) and not any(placeholders(value)):
                raise ValueError(problems.SECRET % {"name": name})
        self._check_placeholders()
        return self

    def _check_placeholders(self) -> None:
        for name, format in placeholders([self.path, self.params, self.headers, self.body]):
            if name not in FILTERS_OF and not name.startswith("options."):
                known = ", ".join([*FILTERS_OF, "options.NAME"])
                raise ValueError(problems.NO_PLACEHOLDER % {"name": f"{{{name}}}", "known": known})
            if format and format not in FORMATS and "%" not in format:
                raise ValueError(problems.BAD_FORMAT % {"name": f"{{{name}}}", "example": "%d.%m.%Y"})
        if "query" not in self.used:
            raise ValueError(problems.NO_QUERY)
        if unused := self.values.keys() - (self.used - {"query", "key"}):
            raise ValueError(problems.UNUSED_VALUES % {"name": min(unused)})


class ErrorRule(_Part):
    outcome: Literal["rejected", "spent", "throttled", "refused", "outage", "empty"]
    status: Annotated[list[int], BeforeValidator(lambda given: given if isinstance(given, list) else [given])] = []
    when: Path | None = None

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.status or self.when):
            raise ValueError(problems.NO_CONDITION)
        return self


class ResponseSpec(_Part):
    results: Path
    url: Path
    title: Path | None = None
    snippet: Path | None = None
    published: Path | None = None
    content: Path | None = None
    score: Path | None = None
    markup: Literal["none", "html", "markdown"] = "none"
    errors: list[ErrorRule] = []


class BadDeclaration(ValueError):
    """A declaration is invalid. The message names the field, and quotes no value."""

    def __init__(self, part: str, message: str) -> None:
        super().__init__(message)
        self.part = part  # request or response


def checked(kind: type[S], part: str, given: object) -> S:
    """Validates a declaration's request or response as `kind`. Raises BadDeclaration if it is invalid or too long."""
    if len(repr(given)) > MAX_CHARS:
        raise BadDeclaration(part, f"{part}: " + problems.TOO_LONG % {"most": f"{MAX_CHARS:,}"})
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        # Cut each name at a colon: YAML reads `name:value` with no space as one name, and the value may be a secret.
        place = ".".join(str(each).partition(":")[0][:40] for each in (part, *first["loc"]))
        if first["type"] == "value_error":
            problem = str(first["ctx"]["error"])
        else:
            problem = problems.BY_ERROR_TYPE.get(first["type"], problems.INVALID) % first.get("ctx", {})
        raise BadDeclaration(part, f"{place}: {problem}") from None

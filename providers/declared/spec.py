"""The schema of a declaration, and its validation."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

import jmespath
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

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
        raise ValueError(
            'is not JMESPath. Put a name with a hyphen or a space in double quotes, as "page-url"'
        ) from None
    return path


def _as_text(value: object) -> object:
    if isinstance(value, Mapping):  # YAML reads an unquoted {placeholder} as a mapping
        raise ValueError('must be text. Put a placeholder in quotes, as "{query}"')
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
            raise ValueError("path must start with /, and have no space or query; a query goes in params")
        if self.method == "GET" and self.body is not None:
            raise ValueError("a GET has no json")
        for name, value in self.headers.items():
            if not _HEADER_NAME.fullmatch(name) or name.lower() in _SET_BY_BOWEN:
                raise ValueError("headers has a name that is malformed, or that Bowen sets itself")
            if not (value.isascii() and value.isprintable()):
                raise ValueError(f"headers.{name} must be one line of ASCII")
        fields = self.headers | self.params | (self.body if isinstance(self.body, dict) else {})
        for name, value in fields.items():
            if _HOLDS_A_SECRET.fullmatch(name) and not any(placeholders(value)):
                raise ValueError(f"{name} looks like a secret, and this is shown. Write {{key}}, and add it as a key")
        self._check_placeholders()
        return self

    def _check_placeholders(self) -> None:
        for name, format in placeholders([self.path, self.params, self.headers, self.body]):
            if name not in FILTERS_OF and not name.startswith("options."):
                raise ValueError(f"{{{name}}} is no placeholder. There are: {', '.join(FILTERS_OF)}, options.NAME")
            if format and format not in FORMATS and "%" not in format:
                raise ValueError(f"the format of {{{name}}} must be lower, base64, or a date's such as %d.%m.%Y")
        if "query" not in self.used:
            raise ValueError('"{query}" must stand somewhere. In YAML, put it in quotes')
        if unused := self.values.keys() - (self.used - {"query", "key"}):
            raise ValueError(f"values has {min(unused)}, which is no filter that the request uses")


class ErrorRule(_Part):
    outcome: Literal["rejected", "spent", "throttled", "refused", "outage", "empty"]
    status: Annotated[list[int], BeforeValidator(lambda given: given if isinstance(given, list) else [given])] = []
    when: Path | None = None

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.status or self.when):
            raise ValueError("needs status or when")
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
        raise BadDeclaration(part, f"{part} is over {MAX_CHARS:,} characters.")
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        # Cut each name at a colon: YAML reads `name:value` with no space as one name, and the value may be a secret.
        place = ".".join(str(each).partition(":")[0][:40] for each in (part, *first["loc"]))
        problem = "is not a field here" if first["type"] == "extra_forbidden" else first["msg"]
        raise BadDeclaration(part, f"{place}: {problem.removeprefix('Value error, ')}.") from None

"""The types of the requests' fields. Each validates a value, and accepts the forms in which callers really send it."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, ValidatorFunctionWrapHandler, WrapValidator

from balancer.core.operators import lacks_ending, parse_site
from balancer.core.text import MAX_RECORDING_NAME_CHARS, split_list
from pagetext.characters import one_line
from providers import countries
from providers.values import SafeSearch

MAX_QUERY_CHARS = 2000
MAX_DOMAINS = 300
MAX_RESULTS = 20

_LANGUAGE = re.compile(r"([a-z]{2,3})(-[a-z0-9]{2,8}){0,2}")
_ISO_DATE = re.compile(r"(\d{4}-\d\d-\d\d)([T ].*)?")


def _text(value: object) -> object:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    return one_line(value) if isinstance(value, str) else value


def _query(value: object) -> object:
    """Normalizes a query to one printable line, unless it is so long that it will be refused anyway."""
    return value if isinstance(value, str) and len(value) > 10 * MAX_QUERY_CHARS else _text(value)


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _items(value: object) -> object:
    return split_list(value) if isinstance(value, str) else value


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _number(value: object) -> object:
    try:
        return float(value) if isinstance(value, str) else _not_boolean(value)
    except ValueError:
        raise ValueError("must be a number") from None


def _day(value: object) -> object:
    if isinstance(value, date):
        return value
    if not (match := _ISO_DATE.fullmatch(str(value).strip())):
        raise ValueError("must be an ISO date such as 2026-03-02")
    return match[1]


@dataclass(slots=True)
class Adjustments:
    """The validation's context. Validators note here what they changed, so that the reply can say so."""

    count_clamped: bool = False
    widened_hosts: list[str] = field(default_factory=list)
    names_without_ending: list[str] = field(default_factory=list)
    unmasked_urls: dict[str, str] = field(default_factory=dict)  # by the masked form


def _count(value: object, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> int:
    number = _number(value)
    if isinstance(number, int | float) and (number < 1 or number > MAX_RESULTS):
        number = min(max(number, 1), MAX_RESULTS)
        if info.context:
            info.context.count_clamped = True
    count: int = validate(number)
    return count


def _host(text: str, info: ValidationInfo) -> str:
    host, path = parse_site(text.removeprefix("site:"))
    if path and info.context:
        info.context.widened_hosts.append(host)
    if lacks_ending(text, host) and info.context:
        info.context.names_without_ending.append(host)
    return host


def _safe_search(value: object) -> object:
    word = _word(str(value) if isinstance(value, bool) else value)
    return {"true": "strict", "false": "off"}.get(word, word) if isinstance(word, str) else word


def _country(code: str) -> str:
    code = "GB" if code == "uk" else code.upper()
    if not countries.is_code(code):
        raise ValueError("must be a two-letter ISO code such as US or CN")
    return code


def _language(code: str) -> str:
    code = code.replace("_", "-")
    if not _LANGUAGE.fullmatch(code):
        raise ValueError("must be an ISO code such as en or zh-CN")
    return code


def _has_providers(fallback: bool, info: ValidationInfo) -> bool:
    if not fallback and info.data.get("providers") == ():
        raise ValueError("false allows only the providers named, and `providers` names none")
    return fallback


Word = BeforeValidator(_word)
Number = BeforeValidator(_not_boolean)
Items = BeforeValidator(_items)
Text = Annotated[str, BeforeValidator(_text)]
Name = Annotated[str, Field(max_length=64), BeforeValidator(_text)]
Fallback = Annotated[bool, AfterValidator(_has_providers)]
Count = Annotated[int, WrapValidator(_count)]
QueryText = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARS), BeforeValidator(_query)]
Day = Annotated[date, BeforeValidator(_day)]
Country = Annotated[str, Word, AfterValidator(_country)]
Language = Annotated[str, Word, AfterValidator(_language)]
SafeSearchLevel = Annotated[SafeSearch, BeforeValidator(_safe_search)]
Domains = Annotated[
    tuple[Annotated[Text, AfterValidator(_host)], ...], Field(max_length=MAX_DOMAINS, fail_fast=True), Items
]
RecordingName = Annotated[
    Annotated[str, Field(min_length=1, max_length=MAX_RECORDING_NAME_CHARS), BeforeValidator(_text)] | None,
    Field(description="Answer from the recording of this name if it holds the call; otherwise make it and record it."),
]
Replay = Annotated[bool, Field(description="Answer only from the recording, and call no provider.")]

"""Fills a declared request's placeholders. Values are encoded for where they go, and never expanded again."""

import base64
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from typing import Any
from urllib.parse import quote

from providers.errors import Outcome, ProviderError
from providers.languages import closest
from providers.parsing.dates import closed_range
from providers.values import Endpoint, Query

PLACEHOLDER = re.compile(r"\{([a-z_]+(?:\.\w+)?)(?::([^{}\s]+))?\}")

_DATES = ("time_range", "start_date", "end_date")
_AS_THEY_ARE = ("topic", "search_depth", "country", "language", "safe_search", "include_domains", "exclude_domains")
# For each placeholder, the filters that a request can send by using it.
FILTERS_OF: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("query", "key", "max_results", "page", "page_index", "offset"), ()),
    **{name: (name,) for name in (*_AS_THEY_ARE, *_DATES)},
    "since": ("time_range", "start_date"),
    "first_day": _DATES,
    "last_day": _DATES,
}
FORMATS: Mapping[str, Callable[[str], str]] = {
    "lower": str.lower,
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
}

Values = Mapping[str, Any]  # by placeholder name; None if it has no value


def placeholders(template: object) -> Iterator[tuple[str, str]]:
    """Yields the name and format of each placeholder in the template, at any depth."""
    if isinstance(template, str):
        yield from PLACEHOLDER.findall(template)
    elif isinstance(template, Mapping | list):
        for part in template.values() if isinstance(template, Mapping) else template:
            yield from placeholders(part)


def values_of(query: Query, endpoint: Endpoint, page_size: int, words: Mapping[str, Mapping[str, Any]]) -> Values:
    """Each placeholder's value for this search. `words` translates some of the values into the provider's terms."""
    values = {name: getattr(query, name) or None for name in (*_AS_THEY_ARE, *_DATES, "since", "page")}
    first_day, last_day = closed_range(query) if query.since or query.end_date else (None, None)
    values |= {"query": query.text, "key": endpoint.key or None, "first_day": first_day, "last_day": last_day}
    values |= {"max_results": page_size, "page_index": query.page - 1, "offset": (query.page - 1) * page_size}
    values |= {f"options.{name}": value for name, value in endpoint.options.items()}
    return values | {name: word_for(name, values.get(name), own) for name, own in words.items()}


def word_for(name: str, value: object, words: Mapping[str, Any]) -> Any:
    """The provider's own word for a placeholder's value, or None if it has none."""
    return closest(str(value), words) if name == "language" else words.get(str(value))


def fill(template: Any, values: Values) -> Any:
    """Fills a JSON template. A placeholder that stands alone keeps its type, and one with no value is left out."""
    if isinstance(template, Mapping):
        kept = {name: value for name, part in template.items() if (value := fill(part, values)) is not None}
        return kept if kept or not template else None
    if isinstance(template, list):
        items = [value for part in template if (value := fill(part, values)) is not None]
        return items if items or not template else None
    if not isinstance(template, str):
        return template
    alone = PLACEHOLDER.fullmatch(template)
    if alone and not alone[2] and not isinstance(value := values.get(alone[1]), date):
        return list(value) if isinstance(value, tuple) else value
    return fill_text(template, values)


def fill_text(template: str, values: Values, encode: Callable[[str, str], str] = lambda _, text: text) -> str | None:
    """Fills a text template, or returns None if a placeholder has no value. `encode` gets each one's name and text."""
    if any(values.get(name) is None for name, _ in PLACEHOLDER.findall(template)):
        return None
    return PLACEHOLDER.sub(lambda match: encode(match[1], _text(values[match[1]], match[2])), template)


def fill_path(template: str, values: Values) -> str:
    """Fills a URL path, percent-encoding the values.

    Raises ProviderError for a missing value, or a `.` or `..` segment, even one that appears only after decoding.
    """
    path = fill_text(template, values, lambda _, text: quote(text, safe=""))
    if path is None or {".", ".."} & set(re.split(r"/|%2F|%5C|%3B", path)):
        raise ProviderError(Outcome.REFUSED, "this search cannot be written into its path")
    return path


def fill_header(template: str, values: Values) -> str | None:
    """Fills a header, percent-encoding every value but the key, which is already ASCII and must arrive unchanged."""
    return fill_text(template, values, lambda name, text: text if name == "key" else quote(text, safe=",/:"))


def _text(value: object, format: str | None) -> str:
    if isinstance(value, date):
        return value.strftime(format) if format and "%" in format else value.isoformat()
    text = ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    return FORMATS[format](text) if format and format in FORMATS else text

"""Reads a JSON reply as its declaration says."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Any

import jmespath

from pagetext.dates import published
from providers.declared import problems
from providers.declared.spec import ErrorRule, ResponseSpec
from providers.errors import Outcome, ProviderError
from providers.parsing.markup import from_html, from_markdown
from providers.parsing.shapes import MAX_HITS, amount
from providers.query_text import shorten
from providers.values import Hit, Query

_MAX_SNIPPET_CHARS = 1000  # some sources have no snippet but the whole page
_PLAIN: dict[str, Callable[[str], str]] = {"none": str, "html": from_html, "markdown": from_markdown}


def rule_for(spec: ResponseSpec, status: int, document: Any) -> ErrorRule | None:
    fitting = (rule for rule in spec.errors if not rule.status or status in rule.status)
    return next((rule for rule in fitting if not rule.when or _found(rule.when, document)), None)


def hits_in(spec: ResponseSpec, document: Any, query: Query) -> list[Hit]:
    """The hits in a reply. Raises ProviderError, naming the JMESPath, when the reply is not as declared."""
    if not isinstance(rows := _found(spec.results, document), list):
        raise ProviderError(Outcome.OUTAGE, problems.NO_LIST % {"path": spec.results})
    hits = [hit for row in rows[:MAX_HITS] if (hit := _hit(spec, row, query)).url]
    if rows and not hits:
        raise ProviderError(Outcome.OUTAGE, problems.NO_ADDRESS % {"path": spec.url})
    return hits


def unmatched_paths(spec: ResponseSpec, document: Any) -> list[str]:
    """A warning for the path of the title, and of the snippet, if it finds no text in any of the reply's results."""
    rows = _found(spec.results, document)
    if not (rows and isinstance(rows, list)):
        return []
    return [
        problems.NO_TEXT % {"path": path, "name": name}
        for name, path in (("title", spec.title), ("snippet", spec.snippet))
        if path and not any(_text(path, row) for row in rows[:MAX_HITS])
    ]


def _hit(spec: ResponseSpec, row: Any, query: Query) -> Hit:
    title, snippet = (_PLAIN[spec.markup](_text(path, row)) for path in (spec.title, spec.snippet))
    url = _found(spec.url, row)
    return Hit(
        title,
        url if isinstance(url, str) else "",
        shorten(snippet, _MAX_SNIPPET_CHARS, _MAX_SNIPPET_CHARS),
        _day(_found(spec.published, row), query.today),
        _text(spec.content, row) or None if query.with_content else None,
        amount(_found(spec.score, row)),
    )


def _found(path: str | None, document: Any) -> Any:
    try:
        return jmespath.search(path, document) if path else None
    except (ValueError, TypeError):  # for example, a JMESPath function was given null
        return None


def _text(path: str | None, row: Any) -> str:
    """The text at this path in the row. A list, such as a list of excerpts, is joined."""
    value = _found(path, row)
    parts = value if isinstance(value, list) else [value]
    return " … ".join(str(part) for part in parts if type(part) in (str, int, float) and part != "")


def _day(value: Any, today: date) -> str | None:
    """The value as YYYY-MM-DD, or None. A number is read as a Unix time, in seconds or in milliseconds."""
    if type(value) in (int, float) and 1e8 < value < 1e13:
        return datetime.fromtimestamp(value / 1000 if value > 1e10 else value, UTC).date().isoformat()
    return published(value, today)

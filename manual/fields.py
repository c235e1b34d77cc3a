"""The fields of requests, from their descriptions, and of replies, from their docstrings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from enum import Enum
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from balancer.core.answer_reply import AnswerReply
from balancer.core.answer_request import AnswerRequest
from balancer.core.context_reply import ContextReply
from balancer.core.context_request import ContextRequest
from balancer.core.reading_reply import MapReply, ReadingReply
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.reply import SearchReply
from balancer.core.request import Request, SearchRequest
from balancer.core.shape import served_fields
from manual.docstrings import attribute_docstrings
from manual.markup import blocks, code, table, value

Row = tuple[str, str, str, str]

FIELD_HEADER = ("Field", "Type", "Default", "Meaning")
_REQUESTS: dict[str, type[Request]] = {
    "search": SearchRequest,
    "context": ContextRequest,
    "answer": AnswerRequest,
    "extract": ExtractRequest,
    "crawl": CrawlRequest,
    "map": MapRequest,
}
_REPLIES: dict[str, type] = {
    "search": SearchReply,
    "context": ContextReply,
    "answer": AnswerReply,
    "extract and crawl": ReadingReply,
    "map": MapReply,
}
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def schema_rows(schema: Mapping[str, Any]) -> list[Row]:
    """A row for each property of a JSON Schema."""
    rows = []
    for name, each in schema["properties"].items():
        default = "required" if name in schema.get("required", ()) else value(each.get("default"))
        rows.append((code(name), _schema_type(each), default, each.get("description", "")))
    return rows


def _schema_type(schema: Mapping[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(_schema_type(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "enum" in schema:
        return code(*schema["enum"])
    if "items" in schema:
        return f"list of {_schema_type(schema['items'])}"
    return str(schema.get("type", "object"))


def requests() -> str:
    rows = {kind: schema_rows(kind.model_json_schema()) for kind in _REQUESTS.values()}
    names = {kind: name for name, kind in _REQUESTS.items()}
    parts = []
    for kind, name in names.items():
        base = kind.__bases__[0]
        lead = f"It takes the fields of [{names[base]}](#{names[base]}), with these changes." if base in names else ""
        own = [row for row in rows[kind] if row not in rows.get(base, ())]
        parts += [f"### {name}", lead, table(FIELD_HEADER, own)]
    return blocks(*parts)


def replies() -> str:
    """A reply's field with no docstring takes the meaning that it has in an earlier reply."""
    meanings: dict[str, str] = {}
    opened: set[type] = set()
    parts = []
    for name, kind in _REPLIES.items():
        meanings |= attribute_docstrings(kind)
        rows = _reply_rows(kind, meanings, opened)
        parts += [f"### Reply of {name}", table(("Field", "Type", "Meaning"), rows)]
    return blocks(*parts)


def _reply_rows(kind: type, meanings: dict[str, str], opened: set[type], prefix: str = "") -> Iterator[Sequence[str]]:
    """An inner object's fields are listed where it first appears. `opened` has those that have."""
    for each in served_fields(kind):
        yield (
            code(prefix + each.name),
            _type_name(each.annotation) + ", if any" * each.optional,
            meanings.get(each.name, ""),
        )
        for inner in (each.annotation, *get_args(each.annotation)):
            if isinstance(inner, type) and is_dataclass(inner) and inner not in opened:
                opened.add(inner)
                yield from _reply_rows(inner, attribute_docstrings(inner), opened, f"{prefix}{each.name}.")


def _type_name(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Sequence:
        return f"list of {_type_name(arguments[0])}"
    if origin is Literal:
        return code(*arguments)
    if origin is Mapping or is_dataclass(annotation):
        return "object"
    if arguments:
        return " or ".join(map(_type_name, arguments))
    return "string" if issubclass(annotation, Enum) else _TYPES[annotation]

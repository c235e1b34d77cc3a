"""Tool schemas in the plain subset of JSON Schema that every model host accepts."""

from collections.abc import Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from balancer.core.request import Request
from balancer.core.shape import served_fields
from mcpapi.tools.tool import Schema

_PLAIN = ("type", "enum", "description")
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def input_schema(kind: type[Request], fields: Sequence[str]) -> Schema:
    """A tool's arguments, with one type each and no unions, references or formats. The request model checks them."""
    whole = _schema_of(kind)
    return {
        "type": "object",
        "properties": {name: _plain(whole["properties"][name]) for name in fields},
        "required": [name for name in whole.get("required", ()) if name in fields],
    }


@cache
def _schema_of(kind: type[Request]) -> Schema:
    return kind.model_json_schema()


def _plain(schema: Schema) -> Schema:
    schema = next((each for each in schema.get("anyOf", ()) if each["type"] != "null"), {}) | schema
    plain = {key: schema[key] for key in _PLAIN if key in schema}
    if "items" in schema:
        plain["items"] = _plain(schema["items"])
    if schema.get("default") not in (None, []):
        plain["default"] = schema["default"]
    return plain


def output_schema(kind: type[Any]) -> Schema:
    """The fields that a reply of this class always has, less the attempts, which tools leave out."""
    fields = [each for each in served_fields(kind) if not each.optional and each.name != "attempts"]
    properties = {each.name: _of_type(each.annotation) for each in fields}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _of_type(annotation: Any) -> Schema:
    if annotation in _TYPES:
        return {"type": _TYPES[annotation]}
    if isinstance(annotation, UnionType):
        return {"type": [_TYPES[each] for each in get_args(annotation)]}
    if get_origin(annotation) is Sequence:
        return {"type": "array", "items": _of_type(get_args(annotation)[0])}
    return output_schema(annotation)

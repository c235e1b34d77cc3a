"""Tool schemas in the plain subset of JSON Schema that every model host accepts."""

from collections.abc import Sequence
from functools import cache

from balancer.core.request import Request
from mcpapi.tools.tool import Schema

_PLAIN = ("type", "enum", "description")


def input_schema(kind: type[Request], fields: Sequence[str]) -> Schema:
    """One type for each property: no unions, references or formats. The request model does the checking."""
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


def object_of(properties: Schema, description: str = "") -> Schema:
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return schema | {"description": description} if description else schema


def list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


TEXT: Schema = {"type": "string"}
MAYBE_TEXT: Schema = {"type": ["string", "null"]}
FLAG: Schema = {"type": "boolean"}
WHOLE: Schema = {"type": "integer"}

"""Corrections to what drf-spectacular generates."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.plumbing import get_lib_doc_excludes

from mcpapi.management.base import ListViewSet
from mcpapi.management.serializing import RowSerializer, StrictSerializer
from mcpapi.rest.openapi.errors import Json

Endpoint = tuple[str, str, str, Any]


def without_slashes(endpoints: Sequence[Endpoint]) -> list[Endpoint]:
    return [(path.rstrip("/?"), *rest) for path, *rest in endpoints]  # type: ignore[misc]


def without_reply_patterns(result: Json, **_: Any) -> Json:
    r"""Drops the regex `pattern` constraints from the schemas of replies.

    A name may be Chinese. Python's \w allows that, and the \w of a client's validator would not.
    """
    for name, schema in result["components"]["schemas"].items():
        for field in () if name.endswith("Request") else schema.get("properties", {}).values():
            field.pop("pattern", None)
    return result


def with_harmless_examples(result: Json, **_: Any) -> Json:
    """Gives each management request an example with only its required fields.

    Without one, the API docs fill in every field, so "Execute" sets a retention of one day or makes an admin token.
    """
    schemas = result["components"]["schemas"]
    for operations in result["paths"].values():
        for operation in operations.values():
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
            if name := body.get("schema", {}).get("$ref", "").rpartition("/")[2]:
                fields, required = schemas[name]["properties"], schemas[name].get("required", ())
                body["example"] = {each: [] if fields[each].get("type") == "array" else "" for each in required}
    return result


def undocumented_bases() -> list[type]:
    """The base classes whose docstrings stay out of the schema.

    Their docstrings are for maintainers, and would otherwise describe every class below them.
    """
    return [*get_lib_doc_excludes(), StrictSerializer, RowSerializer, ListViewSet]  # type: ignore[no-untyped-call]

"""Derives a reply's JSON body, schemas and recording from its dataclass, so that each field is declared once."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple, get_args, get_type_hints

# Metadata for a dataclass field.
HIDDEN: Mapping[str, bool] = {"hidden": True}  # never served
INTERNAL: Mapping[str, bool] = {"hidden": True, "unrecorded": True}  # never served, and left out of a recording
OPTIONAL: Mapping[str, bool] = {"optional": True}  # served only when it has a value


class ServedField(NamedTuple):
    name: str
    annotation: Any
    optional: bool
    nested: bool  # it is a dataclass, or a list of them


def served_fields(kind: type) -> tuple[ServedField, ...]:
    hints = get_type_hints(kind)
    served = ((each, hints[each.name]) for each in fields(kind) if not each.metadata.get("hidden"))
    return tuple(
        ServedField(each.name, hint, bool(each.metadata.get("optional")), any(map(is_dataclass, get_args(hint))))
        for each, hint in served
    )


def recorded_fields(reply: Any) -> Iterator[tuple[str, Any]]:
    """The names and values that a recording keeps: none that is INTERNAL, derived from others, or at its default."""
    for each in fields(reply):
        if each.init and not each.metadata.get("unrecorded") and (value := getattr(reply, each.name)) != each.default:
            yield each.name, value


def _read_layout(kind: type) -> tuple[list[str], list[ServedField]]:
    """Returns the hidden fields' names, and the optional or nested fields."""
    hidden = [each.name for each in fields(kind) if each.metadata.get("hidden")]
    return hidden, [each for each in served_fields(kind) if each.optional or each.nested]


_layout: Callable[[type], Any] = cache(_read_layout)


class JsonBody:
    """The base of a dataclass that is served as a JSON object. It has no slots, so that its fields copy at once."""

    @property
    def is_listed(self) -> bool:
        """Whether it appears when a list that holds it is served."""
        return True

    def body(self) -> dict[str, Any]:
        body, (hidden, special) = vars(self).copy(), _layout(type(self))
        for name in hidden:
            del body[name]
        for name, _, optional, nested in special:
            value = body[name]
            if optional and not value:
                del body[name]
            elif isinstance(value, JsonBody):
                body[name] = value.body()
            elif nested:
                body[name] = [each.body() for each in value if each.is_listed]
        return body

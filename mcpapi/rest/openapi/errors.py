"""The failures that a route can give."""

from collections.abc import Iterable, Sequence
from typing import Any

Json = dict[str, Any]

_MEANINGS = {
    400: "Bad input. `field` names it.",
    401: "The token is missing, wrong, expired or revoked.",
    403: "This credential, host or origin may not do that, or the policy blocks the call.",
    404: "There is no such record.",
    409: "It cannot be done in the present state.",
    413: "The body is over 1 MiB.",
    429: "The client has reached one of its own limits. See Retry-After.",
    502: "Every provider failed.",
    503: "No provider is set up, or Bowen cannot take the call just now.",
    504: "The deadline passed.",
}


def reference(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def as_json(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def failures(statuses: Iterable[int], shapes: Sequence[str] = ("Failure",)) -> Json:
    schema = reference(shapes[0]) if len(shapes) == 1 else {"anyOf": [reference(shape) for shape in shapes]}
    return {str(status): {"description": _MEANINGS[status], **as_json(schema)} for status in sorted(statuses)}

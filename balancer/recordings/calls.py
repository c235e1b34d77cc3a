"""A call as a recording holds it, and when two calls are the same."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import orjson

from balancer.core.answer_request import AnswerRequest
from balancer.core.context_request import ContextRequest
from balancer.core.details import CallDetails
from balancer.core.errors import SearchError
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.request import Request, SearchRequest
from pagetext.characters import one_line
from providers.relay.loops import VIA

Json = dict[str, Any]

REQUESTS: Mapping[str, type[Request]] = {
    "search": SearchRequest,
    "context": ContextRequest,
    "answer": AnswerRequest,
    "extract": ExtractRequest,
    "crawl": CrawlRequest,
    "map": MapRequest,
}

# Raised whenever the same call comes out of validation and redaction with other fields than in the release before.
RULES = 2

# These say how a call is run, and not what it asks for.
_NOT_MATCHED = frozenset({"recording", "replay", "cache", "timeout", "stream"})
_UNORDERED = ("include_domains", "exclude_domains")
_MAX_SUBJECT_CHARS = 300


@dataclass(frozen=True, slots=True)
class RecordableCall:
    operation: str
    request: Json  # the fields that the caller gave
    defaults: Json  # the fields that its client's or its interface's defaults filled in
    rules: int = RULES  # those by which it was read

    @classmethod
    def of(cls, operation: str, request: Request, details: CallDetails) -> "RecordableCall":
        """Builds the Call for a request. Raises SearchError if a field cannot be serialized as JSON."""
        defaulted, derived = details.defaulted, details.derived
        names = (request.model_fields_set & type(request).model_fields.keys()) - _NOT_MATCHED
        fields = request.model_dump(mode="json", include=names)
        fields |= {name: sorted(set(fields[name])) for name in _UNORDERED if name in fields}
        untouched = {name for name in names & defaulted.keys() if getattr(request, name) == defaulted[name]}
        given = {name: value for name, value in fields.items() if name not in untouched} | dict(derived)
        if passthrough := {name: value for name, value in details.passthrough.items() if name != VIA}:
            given["passthrough"] = passthrough
        try:
            # Wrapped in a list, to hit the nesting limit at the same depth as in a file.
            given = orjson.loads(canonical([given]))[0]
        except TypeError:
            raise SearchError.bad_input("recording", "this call has a field that cannot be recorded") from None
        defaults = {name: value for name, value in fields.items() if name not in given}
        return cls(operation, given, _unusual(operation, defaults))

    @property
    def key(self) -> str:
        """A hash of the operation and the fields that the caller gave, ignoring any defaults that were filled in.

        A field at its built-in default is left out, so a release that adds a field still matches older recordings.
        """
        return _digest([self.operation, _unusual(self.operation, self.request)])

    @property
    def variant(self) -> str:
        """A hash of the filled-in defaults, which tells apart calls that have the same key."""
        return _digest(_unusual(self.operation, self.defaults))

    @property
    def subject(self) -> str:
        """The start of its query, or of its URLs."""
        subject = self.request.get("urls") or self.request.get("url") or self.request.get("query")
        return one_line(" ".join(map(str, subject)) if isinstance(subject, list) else str(subject))[:_MAX_SUBJECT_CHARS]

    def differences(self, other: "RecordableCall") -> list[str]:
        """The names of the fields in which the two differ."""
        mine, theirs = _unusual(self.operation, self.request), _unusual(other.operation, other.request)
        return sorted(name for name in mine.keys() | theirs.keys() if mine.get(name) != theirs.get(name))


@dataclass(frozen=True, slots=True)
class RecordingEntry:
    call: RecordableCall
    reply: bytes  # JSON, as `balancer.recordings.replies` writes it


def canonical(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def _digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()[:32]


def _unusual(operation: str, fields: Json) -> Json:
    usual = _usual_values(operation)
    return {name: value for name, value in fields.items() if name not in usual or usual[name] != value}


@cache
def _usual_values(operation: str) -> Json:
    fields = REQUESTS[operation].model_fields
    usual: Json = orjson.loads(
        canonical({name: each.default for name, each in fields.items() if not each.is_required()})
    )
    return usual

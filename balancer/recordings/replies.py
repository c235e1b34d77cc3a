"""Turns a reply into JSON and back, by its dataclass, so that a new field is recorded with no change here."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import orjson
from pydantic import TypeAdapter

from balancer.core.answer_reply import AnswerReply
from balancer.core.context_reply import ContextReply
from balancer.core.reading_reply import MapReply, ReadingReply
from balancer.core.reply import SearchReply
from balancer.core.shape import recorded_fields

RecordedReply = SearchReply | ContextReply | AnswerReply | ReadingReply | MapReply

_REPLIES: Mapping[str, type[RecordedReply]] = {
    "search": SearchReply,
    "context": ContextReply,
    "answer": AnswerReply,
    "extract": ReadingReply,
    "crawl": ReadingReply,
    "map": MapReply,
}
# Fields that differ each time a reply is served. They are not recorded, and a replay gives them these values.
PER_CALL: Mapping[str, Any] = {"id": "", "attempts": (), "cached": True, "cost_usd": 0, "latency_ms": 0}


def dump(reply: RecordedReply) -> bytes:
    return orjson.dumps(reply, default=_recorded, option=orjson.OPT_PASSTHROUGH_DATACLASS)


def load(operation: str, reply: bytes) -> RecordedReply:
    """Parses a recorded reply. Raises ValueError, LookupError or TypeError if it is invalid for the operation."""
    loaded: RecordedReply = _adapter(operation).validate_python(_as_replayed(orjson.loads(reply)))
    return loaded


def _recorded(part: Any) -> dict[str, Any]:
    per_call = PER_CALL if isinstance(part, RecordedReply) else ()
    return {name: value for name, value in recorded_fields(part) if name not in per_call}


def _as_replayed(reply: Any) -> dict[str, Any]:
    replayed = {**reply, **PER_CALL}
    if replayed.get("for_text"):
        replayed["for_text"] = _as_replayed(replayed["for_text"])
    return replayed


@cache
def _adapter(operation: str) -> TypeAdapter[Any]:
    return TypeAdapter(_REPLIES[operation])

"""A recording as a file of JSON Lines: a header, then one call a line.

The same calls with the same results always give the same bytes, in whatever order and at whatever time they were made.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import orjson
from pydantic import ValidationError

from balancer.core.canonical_url import locate
from balancer.recordings import limits, replies
from balancer.recordings.calls import REQUESTS, RULES, RecordableCall, RecordingEntry, canonical
from balancer.recordings.lookup import RecordingLookup, not_recorded
from pagetext.characters import one_line

FORMAT = "bowen-recording"
VERSION = 1

_HEADER = orjson.dumps({"format": FORMAT, "version": VERSION}) + b"\n"


class BadFile(Exception):
    """A recording file is unreadable or invalid. The message names the file, and the line if one is at fault."""


def line_of(entry: RecordingEntry) -> bytes:
    call = entry.call
    defaults = {"defaults": orjson.Fragment(canonical(call.defaults))} if call.defaults else {}
    rules = {"rules": call.rules} if call.rules > 1 else {}
    line = {"operation": call.operation, **rules, "request": orjson.Fragment(canonical(call.request)), **defaults}
    return orjson.dumps(line | {"reply": orjson.Fragment(entry.reply)}) + b"\n"


def as_file(entries: Iterable[RecordingEntry]) -> bytes:
    ordered = sorted(
        entries, key=lambda each: (each.call.subject, each.call.operation, each.call.key, each.call.variant)
    )
    return b"".join([_HEADER, *map(line_of, ordered)])


def read_path(path: Path) -> list[RecordingEntry]:
    """Reads the recording at this path. Raises BadFile if it is unreadable or invalid."""
    try:
        with path.open("rb") as stream:
            return read(stream, str(path))
    except OSError as error:
        raise BadFile(f"{path} cannot be read: {error.strerror}.") from None


def read(stream: IO[bytes], name: str) -> list[RecordingEntry]:
    """Reads all the calls in the stream. Raises BadFile, naming the file as `name`, if any line is invalid."""
    seen: dict[tuple[str, str], tuple[int, RecordingEntry]] = {}
    has_header, size = False, 0
    for number, line in _lines(stream):
        try:
            if not has_header:
                _check_header(_object(line))
                has_header = True
                continue
            size += len(line) + 1
            if exceeded := limits.recording_limit_exceeded(len(seen) + 1, size):
                raise ValueError(exceeded)
            entry = _entry(_object(line))
            first, same = seen.setdefault((entry.call.key, entry.call.variant), (number, entry))
            if same.reply != entry.reply:
                raise ValueError(f"it is the call of line {first} with another reply")
        except ValueError as error:
            raise BadFile(f"{name}, line {number}: {one_line(str(error))}.") from None
    if not has_header:
        raise BadFile(f"{name}, line 1: the file is empty.")
    return [entry for _, entry in seen.values()]


class ReplayFile:
    """The file that BOWEN_REPLAY names, held in memory."""

    def __init__(self, path: Path) -> None:
        """Loads the recording at this path. Raises BadFile if it is unreadable or invalid."""
        self.name = path.name
        self._entries = read_path(path)
        self._by_key = defaultdict[str, list[RecordingEntry]](list)
        for entry in self._entries:
            self._by_key[entry.call.key].append(entry)

    def __len__(self) -> int:
        return len(self._entries)

    def replay(self, lookup: RecordingLookup) -> replies.RecordedReply:
        """The recorded reply. Raises SearchError if there is none. Run it off the event loop."""
        candidates = [entry for key in lookup.keys for entry in self._by_key.get(key, ())]
        if entry := lookup.best_match(candidates, replay=True):
            return replies.load(entry.call.operation, entry.reply)
        raise not_recorded(lookup.call, (each.call for each in self._entries), self.name)


# Cached: a command loads the file early to fail fast if it is invalid, and the gateway then reuses that copy.
load_replay_file = lru_cache(maxsize=1)(ReplayFile)


def _lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yields (line number, stripped line) for each non-blank line.

    Each read stops just past the size limit of a recording, so that a huge line cannot exhaust memory.
    """
    lines = iter(lambda: stream.readline(limits.MAX_BYTES + 2), b"")
    return ((number, line.strip()) for number, line in enumerate(lines, 1) if not line.isspace())


def _object(line: bytes) -> dict[str, Any]:
    try:
        value = orjson.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8") from None
    except ValueError:
        raise ValueError("it is not JSON") from None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value


def _check_header(header: dict[str, Any]) -> None:
    version = header.get("version")
    if header.get("format") != FORMAT or type(version) is not int or version < 1:
        raise ValueError(f"a recording starts with {_HEADER.decode().strip()}")
    if version > VERSION:
        raise ValueError(
            f"the file has the newer format version {version}, and this Bowen reads {VERSION}. Upgrade Bowen"
        )


def _entry(line: dict[str, Any]) -> RecordingEntry:
    parts: dict[str, Any] = {"defaults": {}, "rules": 1, **line}
    operation = line.get("operation")
    if not isinstance(operation, str) or operation not in REQUESTS:
        raise ValueError(f"operation must be one of: {', '.join(REQUESTS)}")
    if type(parts["rules"]) is not int or not 1 <= parts["rules"] <= RULES:
        raise ValueError(f"rules must be from 1 to {RULES}. If a newer Bowen wrote it, upgrade this one")
    for name in ("request", "defaults", "reply"):
        if not isinstance(parts.get(name), dict):
            raise ValueError(f"{name} must be a JSON object")
    for name, field in REQUESTS[operation].model_fields.items():
        if field.is_required() and not parts["request"].get(name):
            raise ValueError(f"request.{name} is missing")
    try:
        canonical(line)  # raises TypeError for nesting that orjson can parse but is too deep to serialize
        reply = replies.load(operation, orjson.dumps(parts["reply"]))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise ValueError(f"{'.'.join(map(str, ('reply', *first['loc'])))}: {first['msg']}") from None
    except (LookupError, TypeError):
        raise ValueError(f"it is not a {operation} call with its reply") from None
    if not all(map(locate, reply.urls)):
        raise ValueError("the reply has a link that is not http or https")
    return RecordingEntry(
        RecordableCall(operation, parts["request"], parts["defaults"], parts["rules"]), replies.dump(reply)
    )

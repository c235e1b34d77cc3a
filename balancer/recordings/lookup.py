"""Finds a call among recorded ones, each by the rules under which it was recorded, or else names the nearest."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from balancer.core.errors import ErrorCode, SearchError
from balancer.recordings.calls import RecordableCall, RecordingEntry
from balancer.recordings.first_rules import as_first_read, ignored_fields, with_first_topic, with_first_urls

_IGNORED_NOTE = b"Unknown fields were ignored"


class RecordingLookup:
    def __init__(
        self,
        call: RecordableCall,
        placeholders: Mapping[str, Any],
        unmasked_urls: Mapping[str, str] = {},
        interface: str = "",
    ) -> None:
        self.call = call
        first = with_first_topic(with_first_urls(call, unmasked_urls), interface)
        self._first_forms = as_first_read(first, placeholders)

    @property
    def keys(self) -> set[str]:
        """The keys under which the call may be recorded."""
        return {each.key for each in (self.call, *self._first_forms)}

    def best_match(self, entries: Sequence[RecordingEntry], *, replay: bool) -> RecordingEntry | None:
        """The entry that answers the call, if any.

        A replay accepts entries with other defaults, since a file is often replayed by another client.
        """
        exact = _closest(self.call, entries, replay)
        older = [each for each in entries if each.call.rules == 1]
        if ignored_fields(self.call):
            if exact:
                return exact
            if not replay:  # a call that did not send these fields must not stand in for one that can be made
                older = [each for each in older if _IGNORED_NOTE in each.reply]
        matches = (_closest(form, older, replay) for form in self._first_forms)
        return next(filter(None, matches), exact)


def _closest(call: RecordableCall, entries: Iterable[RecordingEntry], any_defaults: bool) -> RecordingEntry | None:
    key, variant = call.key, call.variant
    usable = (each for each in entries if each.call.key == key and (any_defaults or each.call.variant == variant))
    return min(
        usable,
        key=lambda each: (each.call.request != call.request, each.call.variant != variant, each.call.variant),
        default=None,
    )


def not_recorded(call: RecordableCall, recorded: Iterable[RecordableCall], where: str) -> SearchError:
    """The 404 error for a call that is not in the recording named `where`, with the nearest recorded call as a hint.

    It compares every recorded call, so run it off the event loop.
    """
    pairs = _letter_pairs(call.subject)

    def nearness(other: RecordableCall) -> tuple[float, bool, int, str]:
        theirs = _letter_pairs(other.subject)
        shared = len(pairs & theirs) / len(pairs | theirs)
        return shared, other.operation == call.operation, -len(call.differences(other)), other.subject

    nearest = max(recorded, key=nearness, default=None)
    hint = _describe(nearest, call) if nearest else "It holds no call."
    return SearchError(404, ErrorCode.NOT_RECORDED, f"This {call.operation} call is not recorded in {where}. {hint}")


def _describe(nearest: RecordableCall, call: RecordableCall) -> str:
    named = f'The nearest recorded call is {nearest.operation} "{nearest.subject}"'
    if nearest.operation != call.operation:
        return f"{named}."
    return f"{named}, which differs in: {', '.join(call.differences(nearest))[:200] or 'its defaults'}."


def _letter_pairs(text: str) -> set[tuple[str, str]]:
    """The text's character bigrams. They measure similarity even for misspelt words and languages without spaces."""
    padded = f" {text.casefold()} "
    return set(pairwise(padded))

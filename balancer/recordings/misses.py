"""The error for a call that a replay does not hold."""

from collections.abc import Iterable
from itertools import pairwise

from balancer.core.errors import ErrorCode, SearchError
from balancer.recordings.calls import RecordableCall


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

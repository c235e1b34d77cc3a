"""Refuses a call that would not do what its caller meant. It runs below `replay`, since a recorded call still plays."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from balancer.context import Next, RequestContext, S, T
from balancer.core.details import CallDetails
from balancer.core.errors import SearchError
from balancer.core.request import SearchRequest

_MAX_NAME_CHARS = 40
_MIN_LIKENESS = 0.8


async def check_fields(context: RequestContext[S], call_next: Next[S, T]) -> T:
    request = context.request
    for name in context.details.unknown_fields:
        if meant := near_miss(name, type(request).model_fields):
            raise _not_a_field(name, meant)
    # A vendor's shape ignores unknown fields, but ignoring this one would send a private query to anyone.
    if name := context.caller.misspelt_providers or misspelt_providers(context.details.passthrough):
        raise _not_a_field(name, "providers")
    if isinstance(request, SearchRequest) and "exclude_domains" not in context.details.defaulted:
        _check_exclusions(request, context.details)
    return await call_next(context)


def _not_a_field(name: str, meant: str) -> SearchError:
    return SearchError.bad_input(name, f"is not a field. Did you mean {meant}?")


def misspelt_providers(fields: Mapping[str, Any]) -> str:
    """The field that names providers and is a near miss of `providers`, or "". OpenRouter's object is not one."""
    if not fields:
        return ""
    naming = (name for name, value in fields.items() if value and isinstance(value, str | list))
    return next((name for name in naming if name != "providers" and near_miss(name, ["providers"])), "")


def _check_exclusions(request: SearchRequest, details: CallDetails) -> None:
    for name in details.names_without_ending:
        if name in request.exclude_domains:
            advice = f"Write it in full, such as {name}.com, or as .{name} if it is an ending or a one-word host."
            raise SearchError.bad_input("exclude_domains", f"{name} has no ending, so it matches no site. {advice}")


def near_miss(name: str, fields: Iterable[str]) -> str | None:
    """The field that `name` differs from only in case, separators, or a slip or two of the keys."""
    if len(name) > _MAX_NAME_CHARS:
        return None
    typed = _letters(name)
    # The bound on length keeps another word, such as `count`, from being taken for `country`.
    known = {_letters(field): field for field in fields}
    alike = [each for each in known if abs(len(each) - len(typed)) <= max(1, len(each) // 4)]
    swapped = [each for each in alike if sorted(each) == sorted(typed)]
    nearest = swapped or get_close_matches(typed, alike, 1, _MIN_LIKENESS)
    return known[nearest[0]] if nearest else None


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))

"""Screens every text of a call. Fields are found by their types, so a new one is screened with no change here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from balancer.core.answer_request import ChatTurn
from balancer.core.callers import Caller
from balancer.core.details import CallDetails
from balancer.core.request import Request
from balancer.policy.personal_data import EMAIL, PHONE
from balancer.policy.screen import REDACTED, Screen, redacted
from providers.models import fingerprint

R = TypeVar("R", bound=Request)

_URLS = ("url", "urls")
_HOSTS = ("include_domains", "exclude_domains")
_CODES = ("country", "language")
# Replaces a redacted host: providers would refuse "[redacted]", and dropping the entry could widen the filter.
_NO_HOST = "redacted.invalid"
_MAX_DEPTH = 32
_MAX_HITS = 20


class PolicyHit(NamedTuple):
    """Records that a rule matched in a call. It never holds the matched value."""

    rule: str
    kind: str
    action: str
    field: str

    def describe(self) -> str:
        return f"{self.rule} ({self.kind})" if self.kind else self.rule


@dataclass(slots=True)
class Screening:
    """The result of screening one call."""

    screen: Screen
    hits: list[PolicyHit] = field(default_factory=list)
    own_urls: dict[str, Any] = field(default_factory=dict)  # the URL fields as they were sent, if any was redacted
    # The original URLs that were redacted, which only Bowen's own reader may see.
    withheld: set[str] = field(default_factory=set)

    def add(self, hit: PolicyHit) -> None:
        if hit not in self.hits and (len(self.hits) < _MAX_HITS or not self.has(hit.action)):
            self.hits.append(hit)

    def has(self, action: str) -> bool:
        return any(each.action == action for each in self.hits)

    def scrubbed(self, text: str) -> str:
        """Redacts a message if the call has withheld URLs, since it may quote one."""
        return self.screen.scrubbed(text) if self.withheld else text


def _holds_text(annotation: Any) -> bool:
    if get_origin(annotation) is Literal:
        return False
    return annotation in (str, Any, ChatTurn) or any(map(_holds_text, get_args(annotation)))


def _text_fields(kind: type[Request]) -> frozenset[str]:
    return frozenset(name for name, each in kind.model_fields.items() if _holds_text(each.annotation))


text_fields: Callable[[type[Request]], frozenset[str]] = cache(_text_fields)


def screen_request(request: R, details: CallDetails, screening: Screening, pepper: bytes) -> tuple[R, CallDetails]:
    """The request and its details with their values redacted, or the same ones if there is nothing to redact."""
    changes = {}
    for name in text_fields(type(request)) & request.model_fields_set:
        if (value := getattr(request, name)) and (clean := _field(name, value, screening, pepper)) != value:
            changes[name] = clean
    passthrough = details.passthrough and _json(details.passthrough, "passthrough", screening)
    derived = details.derived and _json(details.derived, "options", screening)
    # An unknown field's value is never used, but its name appears in a note, so the name is screened.
    unknown = tuple(dict.fromkeys(_text(name, "options", screening) for name in details.unknown_fields))
    if not screening.hits:
        return request, details
    notes = tuple(_notes(screening))
    details = replace(details, passthrough=passthrough, derived=derived, unknown_fields=unknown, policy_notes=notes)
    return request.model_copy(update=changes), details


def screen_caller(caller: Caller, screening: Screening, pepper: bytes) -> Caller:
    """Returns the caller with `end_user`, `run` and `recording` redacted, since the audit and recordings store them."""
    if not (caller.end_user or caller.run or caller.recording):
        return caller
    # E-mail addresses and phone numbers are exempt: apps identify users by them, and erasure finds rows by them.
    end_user = _text(caller.end_user, "end_user", screening, exempt=(EMAIL, PHONE))
    run, recording = (_name(getattr(caller, each), each, screening, pepper) for each in ("run", "recording"))
    return replace(caller, end_user=end_user, run=run, recording=recording) if screening.hits else caller


def _field(name: str, value: Any, screening: Screening, pepper: bytes) -> Any:
    if name == "recording":
        return _name(value, name, screening, pepper)
    clean = _json(value, name, screening)
    if clean == value:
        return value
    if name in _URLS:
        screening.own_urls[name] = value
        screening.withheld |= {value} if name == "url" else set(value) - set(clean)
    if name in _HOSTS:
        return tuple(host if host in value else _NO_HOST for host in clean)
    return None if name in _CODES else clean


def _text(text: str, name: str, screening: Screening, *, exempt: Iterable[str] = ()) -> str:
    if not (found := screening.screen.find(text, any_case=name in _HOSTS or name == "options")):
        return text
    found = [each for each in found if each.kind not in exempt]
    for rule, kind, action in dict.fromkeys(each[:3] for each in found):
        screening.add(PolicyHit(rule, kind, action, name))
    return redacted(text, found)


def _name(text: str, name: str, screening: Screening, pepper: bytes) -> str:
    """Redacts a run's or recording's name. A hash keeps redacted names distinct, or two runs would share one limit."""
    clean = _text(text, name, screening)
    return text if clean == text else f"{clean[:190]} {fingerprint(text, pepper)[:8]}"


def _json(value: Any, name: str, screening: Screening, depth: int = 0) -> Any:
    if isinstance(value, str):
        return _text(value, name, screening)
    if isinstance(value, ChatTurn):
        return replace(value, content=_text(value.content, name, screening))
    if isinstance(value, int) and abs(value) > 10**6:  # a card number can be sent as an integer
        return value if (clean := _text(str(value), name, screening)) == str(value) else clean
    if not isinstance(value, Mapping | list | tuple):
        return value
    if depth == _MAX_DEPTH:
        screening.add(PolicyHit("secrets", "nested too deeply to screen", "redact", name))
        return REDACTED
    if isinstance(value, Mapping):
        return {
            _text(key, name, screening): _json(each, key if key in _HOSTS else name, screening, depth + 1)
            for key, each in value.items()
        }
    return type(value)(_json(each, name, screening, depth + 1) for each in value)


def _notes(screening: Screening) -> list[str]:
    hits = [each for each in screening.hits if each.action == "redact"]
    notes = []
    if texts := [f"{each.describe()} in {each.field}" for each in hits if each.field not in _URLS]:
        notes.append(f"The policy redacted: {'; '.join(texts)}.")
    if rules := [each.describe() for each in hits if each.field in _URLS]:
        notes.append(f"The policy lets only the provider direct read a URL that holds: {'; '.join(rules)}.")
    return notes

"""One policy, as searches see it. `balancer.policy` runs it."""

from dataclasses import dataclass
from typing import NamedTuple

ACTIONS = ("off", "flag", "redact", "block")  # from the mildest to the strictest
OPERATIONS = ("search", "context", "extract", "crawl", "map")


class Term(NamedTuple):
    name: str  # by its place in the list, since the term itself may be confidential
    action: str
    matcher: object  # compiled, by `balancer.policy.terms`


@dataclass(frozen=True, slots=True, eq=False)
class Policy:
    secrets: str = "off"
    personal_data: str = "off"
    terms: tuple[Term, ...] = ()
    blocked_domains: frozenset[str] = frozenset()
    allowed_domains: frozenset[str] = frozenset()
    unreadable: bool = False  # its row could not be loaded, so every call is refused

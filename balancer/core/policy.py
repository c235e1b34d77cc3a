"""An immutable copy of one policy's rules. `balancer.policy` applies them."""

from dataclasses import dataclass
from typing import NamedTuple

ACTIONS = ("off", "flag", "redact", "block")  # from the mildest to the strictest
OPERATIONS = ("search", "context", "answer", "extract", "crawl", "map")


class PolicyTerm(NamedTuple):
    name: str  # such as "<owner> term 3": its position in the list, since the term itself may be confidential
    action: str
    matcher: object  # a Phrase or Pattern from `balancer.policy.terms`


@dataclass(frozen=True, slots=True, eq=False)
class Policy:
    secrets: str = "off"
    personal_data: str = "off"
    terms: tuple[PolicyTerm, ...] = ()
    blocked_domains: frozenset[str] = frozenset()
    allowed_domains: frozenset[str] = frozenset()
    unreadable: bool = False  # its row could not be loaded, so every call is refused

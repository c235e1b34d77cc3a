"""Combines all the policies that apply to one caller. Where they differ, the stricter rule wins."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from balancer.core.policy import ACTIONS, Policy
from balancer.policy.folding import Folded, Span, is_plain
from balancer.policy.own_secrets import LONG_RUN, OwnSecrets
from balancer.policy.personal_data import find_personal_data
from balancer.policy.secret_shapes import find_secrets
from balancer.policy.terms import Pattern, Phrase, squeezed
from providers.domains import DomainRules

REDACTED = "[redacted]"


class PolicyMatch(NamedTuple):
    rule: str  # the policy's field: secrets, personal_data or terms
    kind: str
    action: str
    span: Span


class Screen:
    def __init__(self, policies: Sequence[Policy], own: OwnSecrets) -> None:
        self._own = own
        self._secrets = max((each.secrets for each in policies), key=ACTIONS.index)
        self._personal_data = max((each.personal_data for each in policies), key=ACTIONS.index)
        terms = [term for each in policies for term in each.terms]
        self._phrases = [(term, term.matcher) for term in terms if isinstance(term.matcher, Phrase)]
        self._patterns = [(term, term.matcher) for term in terms if isinstance(term.matcher, Pattern)]
        self._only_secrets = self._personal_data == "off" and not terms
        self.reads_text = self._secrets != "off" or not self._only_secrets
        self.unreadable = any(each.unreadable for each in policies)
        blocked = frozenset[str]().union(*(each.blocked_domains for each in policies))
        allowed = tuple(each.allowed_domains for each in policies if each.allowed_domains)
        self.domains = DomainRules(blocked, allowed) if blocked or allowed else None

    def find(self, text: str, *, any_case: bool = False) -> list[PolicyMatch]:
        """Returns the rules' matches in the text. `any_case` ignores case, for host names, which were lower-cased."""
        plain = is_plain(text)
        if plain and self._only_secrets and not LONG_RUN.search(text) and "-----" not in text:
            return []  # the usual query: no word is long enough to be a secret
        found = list(self._by_form(text, any_case))
        if not plain:
            folded = Folded(text)
            found += [
                each._replace(span=folded.in_original(each.span)) for each in self._by_form(folded.text, any_case)
            ]
        if self._phrases:
            caseless = Folded(text, caseless=True)
            letters = squeezed(caseless.text)
            for term, phrase in self._phrases:
                if phrase.letters in letters:
                    found += [PolicyMatch("terms", term.name, term.action, span) for span in phrase.find(caseless)]
        return found

    def scrubbed(self, text: str) -> str:
        """The text with what the rules redact or block taken out, for a message that may quote a request."""
        return redacted(text, [*self.find(text), *self.find(text, any_case=True)])

    def _by_form(self, text: str, any_case: bool) -> Iterator[PolicyMatch]:
        if self._secrets != "off" and (LONG_RUN.search(text) or "-----" in text):
            for kind, span in (*self._own.find(text), *find_secrets(text, any_case=any_case)):
                yield PolicyMatch("secrets", kind, self._secrets, span)
        if self._personal_data != "off":
            for kind, span in find_personal_data(text):
                yield PolicyMatch("personal_data", kind, self._personal_data, span)
        for term, pattern in self._patterns:
            for span in pattern.find(text):
                yield PolicyMatch("terms", term.name, term.action, span)


def redacted(text: str, findings: Iterable[PolicyMatch]) -> str:
    """Replaces each finding with "[redacted]", unless it is only flagged. Overlapping findings share one marker."""
    parts, done = list[str](), 0
    for start, end in sorted(each.span for each in findings if each.action != "flag"):
        if start >= done:
            parts += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join(parts) + text[done:]


Screens = Callable[[tuple[Policy, ...]], Screen]


def screens(install: Policy, stored_keys: Iterable[str], token_hashes: Container[str]) -> Screens:
    """A function that gives the Screen of the install-wide policy plus some others, for one configuration."""
    own = OwnSecrets(stored_keys, token_hashes)
    return lru_cache(maxsize=1024)(lambda added: Screen((install, *added), own))

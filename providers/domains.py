"""Which domains a policy lets a call read from, or return."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from providers.hosts import by_idna_2003, host_of

NOT_ALLOWED = "the policy does not allow this domain"
REDIRECT_NOT_ALLOWED = "it redirects to a domain that the policy does not allow"


@dataclass(frozen=True)
class DomainRules:
    """The domains that policies block or allow. A listed domain also covers its subdomains."""

    blocked: frozenset[str] = frozenset()
    allowed: tuple[frozenset[str], ...] = ()  # one list from each policy that has one; a host must be in them all

    def broken_by(self, url: str) -> str:
        """The name of the rule that forbids the URL, or ""."""
        try:
            host = host_of(url)
        except ValueError:
            return "allowed_domains" if self.allowed else "blocked_domains"
        return self._broken_by_host(host)

    def permit(self, url: str) -> bool:
        return not self.broken_by(url)

    def _broken_by_host(self, host: str) -> str:
        for form in {host, by_idna_2003(host)}:
            # An address copied from a browser often begins with "www.", and the same site answers without it.
            if not self.blocked.isdisjoint(_domains_of(form)) or f"www.{form}" in self.blocked:
                return "blocked_domains"
        return "allowed_domains" if any(each.isdisjoint(_domains_of(host)) for each in self.allowed) else ""

    @cached_property
    def only(self) -> tuple[str, ...]:
        """The domains that every list allows. Empty if there is no list."""
        return tuple(sorted({domain for each in self.allowed for domain in each if not self._broken_by_host(domain)}))

    @cached_property
    def digest(self) -> str:
        """A hash of the rules, for cache keys. It is the same in every process."""
        return hashlib.sha256(repr([sorted(each) for each in (self.blocked, *self.allowed)]).encode()).hexdigest()


def _domains_of(host: str) -> list[str]:
    labels = host.split(".")[-127:]
    return [".".join(labels[at:]) for at in range(len(labels))]

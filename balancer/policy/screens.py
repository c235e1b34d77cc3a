"""Builds each client's `Screen` on its first call, and caches it."""

from collections.abc import Container, Iterable
from functools import lru_cache

from balancer.core.policy import Policy
from balancer.policy.own_secrets import OwnSecrets
from balancer.policy.screen import Screen


class Screens:
    """The screens for one version of the configuration. It is replaced when the configuration changes."""

    def __init__(self, install: Policy, stored_keys: Iterable[str], token_hashes: Container[str]) -> None:
        own = OwnSecrets(stored_keys, token_hashes)

        @lru_cache(maxsize=1024)
        def screen(added: tuple[Policy, ...]) -> Screen:
            return Screen((install, *added), own)

        self.adding = screen  # returns the Screen for the install-wide policy plus the given policies

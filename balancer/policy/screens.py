"""Each client's screen, made when it first calls."""

from collections.abc import Container, Iterable
from functools import lru_cache

from balancer.core.policy import Policy
from balancer.policy.own_secrets import OwnSecrets
from balancer.policy.screen import Screen


class Screens:
    """It stands for one state of the configuration, and is replaced when that changes."""

    def __init__(self, install: Policy, stored_keys: Iterable[str], token_hashes: Container[str]) -> None:
        own = OwnSecrets(stored_keys, token_hashes)

        @lru_cache(maxsize=1024)
        def screen(added: tuple[Policy, ...]) -> Screen:
            return Screen((install, *added), own)

        self.adding = screen  # the install's policy with these others

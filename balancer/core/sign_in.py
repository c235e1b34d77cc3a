"""Maps a person's groups at the identity provider to access, roles and a team."""

from collections.abc import Collection
from dataclasses import dataclass

EVERYONE = "*"
SUPERUSER = "superuser"
MAX_ROLE_AGE = 12 * 3600

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class SignInRules:
    allowed_groups: frozenset[str] = frozenset()
    roles: Pairs = ()  # a group, and the role that it gives
    teams: Pairs = ()  # a group and its team; the first that fits wins
    default_team: str = ""
    max_age: float = 0  # seconds for which a sign-in at the identity provider stays valid
    passwords_for_all: bool = True

    @property
    def role_age(self) -> float:
        """Seconds for which the identity provider's last word gives a role, and access to private providers."""
        return min(self.max_age, MAX_ROLE_AGE)

    @property
    def named_groups(self) -> frozenset[str]:
        return (self.allowed_groups | {group for group, _ in (*self.roles, *self.teams)}) - {EVERYONE}

    @property
    def needs_groups(self) -> bool:
        """Whether a person's groups make any difference."""
        return bool(self.roles or self.teams) or EVERYONE not in self.allowed_groups

    def admits(self, groups: Collection[str]) -> bool:
        """Whether a person in these groups may sign in.

        If no allowed groups are set, any group that gives a role or a team is allowed.
        """
        allowed = self.allowed_groups or {group for group, _ in (*self.roles, *self.teams)}
        return EVERYONE in allowed or not allowed.isdisjoint(groups)

    def roles_of(self, groups: Collection[str]) -> set[str]:
        return {role for group, role in self.roles if group in groups}

    def team_of(self, groups: Collection[str]) -> str:
        return next((team for group, team in self.teams if group in groups), self.default_team)

"""Maps a person's groups at the identity provider to access, roles and a team."""

from collections.abc import Collection
from dataclasses import dataclass

EVERYONE = "*"
SUPERUSER = "superuser"

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class SignInRules:
    allowed_groups: frozenset[str] = frozenset()
    roles: Pairs = ()  # a group, and the role that it gives
    teams: Pairs = ()  # a group and its team; the first that fits wins
    default_team: str = ""
    max_age: float = 0  # seconds for which a sign-in at the identity provider stays valid
    passwords_for_all: bool = True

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

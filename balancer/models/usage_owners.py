"""Whom the ledger's counts of searches and dollars belong to."""

from balancer.models.client import Client
from balancer.models.person import Person
from balancer.models.team import Team


def caller_names() -> dict[str, str]:
    """Each client, person and team, by the name that it has in the ledger's scopes."""
    names = {str(pk): name for pk, name in Client.objects.values_list("pk", "name")}
    names |= {f"person-{pk}": f"person:{name}" for pk, name in Person.objects.values_list("pk", "user__username")}
    return names | {f"team-{pk}": f"team:{name}" for pk, name in Team.objects.values_list("pk", "name")}

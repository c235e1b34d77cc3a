"""Names for the clients, people and teams whose searches and spend the usage ledger counts."""

from balancer.models.client import Client
from balancer.models.person import Person
from balancer.models.team import Team


def caller_names() -> dict[str, str]:
    """Maps the id that each client, person and team has in the ledger's scopes to its display name."""
    names = {str(pk): name for pk, name in Client.objects.values_list("pk", "name")}
    names |= {f"person-{pk}": f"person:{name}" for pk, name in Person.objects.values_list("pk", "user__username")}
    return names | {f"team-{pk}": f"team:{name}" for pk, name in Team.objects.values_list("pk", "name")}

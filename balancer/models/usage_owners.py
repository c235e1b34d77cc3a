"""Names for the clients, people, teams and keys whose usage the ledger counts."""

from balancer.models.client import Client
from balancer.models.person import Person
from balancer.models.team import Team
from balancer.models.usage import Usage
from providers.models import ApiKey, Provider


def owner_names() -> dict[str, str]:
    """Maps each `Usage.owner_id` to its display name."""
    names = {str(pk): name for pk, name in Client.objects.values_list("pk", "name")}
    names |= {f"person-{pk}": f"person:{name}" for pk, name in Person.objects.values_list("pk", "user__username")}
    names |= {f"team-{pk}": f"team:{name}" for pk, name in Team.objects.values_list("pk", "name")}
    return names | _credit_owners()


def _credit_owners() -> dict[str, str]:
    """The name of the provider, key or account that each scope of credits belongs to."""
    providers = dict(Provider.objects.values_list("pk", "name"))
    owners = {f"credits:{pk}": name for pk, name in providers.items()}
    owners |= {key.own_scope: str(key) for key in ApiKey.objects.select_related("provider")}
    # An account's name is read from its scope, so it has a name even when it has no keys left.
    for scope in Usage.objects.filter(scope__regex=r"^credits:[0-9]+:").values_list("scope", flat=True).distinct():
        _measure, pk, account = scope.split(":", 2)
        if int(pk) in providers:
            owners[scope] = f"{providers[int(pk)]} {account}"
    return owners

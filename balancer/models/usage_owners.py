"""Names for the clients, people, teams and keys whose usage the ledger counts."""

from typing import NamedTuple

from balancer.models.owners import DeletedKey, Kind, Owners
from balancer.models.usage import Usage
from providers.models import ApiKey

# For each kind, what stands before its id in the ledger, and before its name.
_PREFIXES = {
    Kind.CLIENT: ("", ""),
    Kind.USER: ("person-", "person:"),
    Kind.TEAM: ("team-", "team:"),
    Kind.PROVIDER: ("credits:", ""),
}


class UsageOwner(NamedTuple):
    name: str
    deleted: bool


def usage_owners() -> dict[str, UsageOwner]:
    """The owner of each `Usage.owner_id`. It lacks only those that were deleted and left no name."""
    found = {}
    for kind, (before_id, before_name) in _PREFIXES.items():
        owners = Owners(kind)
        for owner, label in owners.labels.items():
            found[before_id + owner] = UsageOwner(before_name + label, label in owners.deleted)
    for scope, pk, hint in DeletedKey.objects.values_list("scope", "provider_id", "hint"):
        if provider := found.get(f"credits:{pk}"):
            found[scope] = UsageOwner(f"{provider.name} {hint}", deleted=True)
    for key in ApiKey.objects.select_related("provider"):
        found[key.own_scope] = UsageOwner(str(key), deleted=False)
    # An account's name is read from its scope, so it has a name even when it has no keys left.
    for scope in Usage.objects.filter(scope__regex=r"^credits:[0-9]+:").values_list("scope", flat=True).distinct():
        _measure, provider_id, account = scope.split(":", 2)
        if provider := found.get(f"credits:{provider_id}"):
            found[scope] = UsageOwner(f"{provider.name} {account}", provider.deleted)
    return found

"""Imports keys. Each is added once, so that one deleted in the admin stays deleted."""

from balancer.models import Imported
from bowen.config.desired_state import DesiredState, Given
from providers.models import Provider, Vault, fingerprint
from providers.registry import ADAPTERS

# A key's import state: listed only by other commands, listed by the server, or since removed from the server's list.
_SEEN, _SEEN_BY_SERVER, _DROPPED = "seen", "seen by the server", "dropped"


def import_keys(desired: DesiredState, *, serving: bool) -> None:
    pepper = Vault.pepper()
    for name, given in desired.keys.items():
        provider = Provider.objects.filter(name=name).first()
        # A skipped entry may have been meant to send these keys to some other address.
        if name in desired.skipped or (provider is None and name not in ADAPTERS and name not in desired.providers):
            continue
        prefix = f"key/{name}/"
        records = {row.path.removeprefix(prefix): row for row in Imported.objects.filter(path__startswith=prefix)}
        keys = {fingerprint(key, pepper): key for key in given.value}
        if new := [key for mark, key in keys.items() if mark not in records]:
            provider = _add(provider or _described(name, desired), new, given, desired)
            stored = provider.keys.filter(fingerprint__in=keys.keys() - records.keys()) if provider.pk else ()
            state = _SEEN_BY_SERVER if serving else _SEEN
            Imported.objects.bulk_create(Imported(prefix + key.fingerprint, given.source, state) for key in stored)
        if serving and provider and provider.pk and name not in desired.unread_keys:
            for mark, record in records.items():
                _follow(provider, mark, record, listed=mark in keys)


def _described(name: str, desired: DesiredState) -> Provider:
    """Builds an unsaved Provider from its settings, for when a new key recreates a deleted provider."""
    fields = {field: given.value for field, given in desired.providers.get(name, {}).items() if given.is_set}
    return Provider(**{"name": name, "kind": name.lower(), **fields})


def _add(provider: Provider, keys: list[str], given: Given, desired: DesiredState) -> Provider:
    for key in keys:
        if owner := provider.likely_owner(key):
            desired.warnings.append(f"{given.where}: a key looks like one for {owner}, so {provider} did not get it.")
    if trusted := [key for key in keys if not provider.likely_owner(key)]:
        if not provider.pk:
            provider.save()
        provider.add_keys(trusted, source=given.source[:100])
    return provider


def _follow(provider: Provider, mark: str, record: Imported, *, listed: bool) -> None:
    """Disables a key that was removed from the server's settings, and enables it again if it is put back."""
    state = _SEEN_BY_SERVER if listed else _SEEN if record.value == _SEEN else _DROPPED
    if state == record.value:
        return
    if _DROPPED in (state, record.value) and (key := provider.keys.filter(fingerprint=mark).first()):
        key.enabled = listed
        key.save(update_fields=["enabled"])
    record.value = state
    record.save()

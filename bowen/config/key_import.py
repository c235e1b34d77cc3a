"""Imports provider keys from `<NAME>_API_KEYS`, `<NAME>_API_KEY` and keys.json."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from balancer.models import Imported
from bowen.config import environment
from bowen.config.desired_state import DesiredState, Given
from bowen.config.errors import SettingsError
from bowen.config.files import read_file
from providers.keys import has_placeholder, split_keys
from providers.models import Provider, Vault, fingerprint
from providers.registry import ADAPTERS

# A key's import state: listed only by other commands, listed by the server, or since removed from the server's list.
_SEEN, _SEEN_BY_SERVER, _DROPPED = "seen", "seen by the server", "dropped"


def add_keys(desired: DesiredState, stored_names: Iterable[str], keys_file: Path | None) -> None:
    """Gathers the keys from the variables and the file.

    A variable wins over the file. A key for a built-in kind is enough to make its provider.
    """
    built_in = [
        kind for kind, adapter in ADAPTERS.items() if adapter.needs_key and adapter.base_url and adapter.made_by_key
    ]
    names = {name.lower(): name for name in (*built_in, *desired.providers, *stored_names)}
    from_file = _read_keys_file(keys_file) if keys_file else {}
    for label, text in from_file.items():
        name = names.get(label.strip().lower(), "")
        keys = _split(desired, name, text, f"{keys_file}, {label}")
        if keys and name:
            desired.keys.setdefault(name, Given(keys, "keys.json", f"{keys_file}, {label}"))
        elif keys:
            desired.warnings.append(f"{keys_file}: no provider is named {label[:20]!r}, so its keys were ignored.")
    for name in names.values():
        stem = re.sub(r"\W", "_", name).upper()
        # When TAVILY_MCP_URL is set, TAVILY_API_KEY belongs to that relay and not to Tavily.
        relayed = stem == "TAVILY" and environment.text("TAVILY_MCP_URL")
        variables = [f"{stem}_API_KEYS"] if relayed else [f"{stem}_API_KEYS", f"{stem}_API_KEY"]
        found = {variable: keys for variable in variables if (keys := keys_in(desired, name, variable))}
        if found:
            source = " and ".join(found)
            desired.keys[name] = Given([key for keys in found.values() for key in keys], source, source)


def keys_in(desired: DesiredState, provider: str, variable: str) -> list[str]:
    return _split(desired, provider, environment.text(variable), variable)


def load_json(content: str | bytes, where: object) -> Any:
    """Parses JSON, and refuses duplicate names, of which `json.loads` would silently keep the last."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for name, value in pairs:
            if name in seen:
                raise SettingsError(f"{where}: {name[:20]!r} is given twice. Keep one; a list can hold several keys.")
            seen[name] = value
        return seen

    try:
        return json.loads(content, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        hint = "Check for a comma after the last entry, a comment, and curly or full-width marks."
        raise SettingsError(f"{where}, line {error.lineno}: not valid JSON: {error.msg}. {hint}") from None
    except (ValueError, RecursionError):
        raise SettingsError(f"{where} is not JSON in UTF-8. Save it as UTF-8.") from None


def _read_keys_file(file: Path) -> dict[str, str]:
    entries = load_json(read_file(file), file)
    if not isinstance(entries, dict):
        raise SettingsError(f'{file} must look like {{"tavily": "tvly-...", "exa": "..."}}.')
    texts = {}
    for name, value in entries.items():
        keys = value if isinstance(value, list) else [] if value is None else [value]
        if not all(isinstance(key, str) for key in keys):
            raise SettingsError(f"{file}, {name[:20]}: must be a key in quotes, or a list of them.")
        if not name.startswith(("_", "$", "//")):  # JSON has no comments, so people write them as fields
            texts[name] = "\n".join(keys)
    return texts


def _split(desired: DesiredState, provider: str, text: str, where: str) -> list[str]:
    if has_placeholder(text):
        desired.warnings.append(f"{where}: a placeholder stands where a key should, and counts as unset.")
    try:
        return split_keys(text)
    except ValueError as error:
        desired.warnings.append(f"{where}: {error}. None of these keys was imported.")
        desired.unread_keys.add(provider)
        return []


def import_keys(desired: DesiredState, *, serving: bool) -> None:
    """Adds each key once, so that one deleted in the admin stays deleted."""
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

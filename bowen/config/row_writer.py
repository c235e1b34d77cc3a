"""Writes to a row only what its source has changed since the last import."""

import json
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from balancer.models import Client, Imported, Sink, Team
from bowen.config.built_in import keyless_defaults
from bowen.config.desired_state import DesiredState, Fields
from bowen.config.errors import SettingsError
from providers.models import Provider, Vault, fingerprint
from providers.registry import ADAPTERS
from providers.validators import UNWORKABLE, validate_key, validate_proxy

# These are stored encrypted, so the models' own validation cannot read them.
_SECRETS = {"proxy": validate_proxy, "key": validate_key}


class RowWriter:
    def __init__(self) -> None:
        self._pepper = Vault.pepper()
        self._last = {row.path: row for row in Imported.objects.exclude(path__startswith="key/")}

    def update(self, row: models.Model, prefix: str, fields: Fields, desired: DesiredState) -> None:
        changes = {name: given.value for name, given in fields.items() if self.changed(prefix + name, given.value)}
        mine = (path for path, last in self._last.items() if path.startswith(prefix) and last.source in desired.sources)
        dropped = [name for path in mine if (name := path.removeprefix(prefix)) not in fields]
        if row.pk is None and not changes:  # an operator deleted it
            return
        if row.pk is None:
            changes = {name: given.value for name, given in fields.items()}
        if changes or dropped:
            self._write(row, _undone(row, dropped, changes) | changes, fields, desired.warnings)
        for name, given in fields.items():
            last = self._last.get(prefix + name)
            # If a stdio process has the same variable as the server, the server stays the recorded source.
            if name in changes or (last and last.source not in (given.source, f"serve:{given.source}")):
                self.remember(prefix + name, given.value, given.source)
        if dropped:
            Imported.objects.filter(path__in=[prefix + name for name in dropped]).delete()

    def _write(self, row: models.Model, values: dict[str, Any], fields: Fields, warnings: list[str]) -> None:
        try:
            _check_secrets(values)
            for name, value in values.items():
                setattr(row, name, value)
            row.full_clean()
        except ValidationError as error:
            for name, errors in error.error_dict.items():
                for each in errors:
                    problem = f"{_place(row, name, fields)}: {each.messages[0]}"
                    if each.code != UNWORKABLE:
                        raise SettingsError(problem) from None
                    warnings.append(problem)
        row.save()

    def _mark(self, value: Any) -> str:
        """Returns the keyed hash that is stored in place of the value, since some values are secrets."""
        return fingerprint(json.dumps(value, sort_keys=True, default=str), self._pepper)

    def changed(self, path: str, value: Any) -> bool:
        return path not in self._last or self._last[path].value != self._mark(value)

    def remember(self, path: str, value: Any, source: str) -> None:
        Imported.objects.update_or_create(path=path, defaults={"source": source, "value": self._mark(value)})


def _place(row: models.Model, name: str, fields: Fields) -> str:
    return fields[name].where if name in fields else f"{fields['name'].where if 'name' in fields else row}: {name}"


def _check_secrets(values: dict[str, Any]) -> None:
    for name, validate in _SECRETS.items():
        try:
            if values.get(name):
                validate(values[name])
        except ValidationError as error:
            raise ValidationError({name: error}) from None


def _undone(row: models.Model, dropped: list[str], changes: dict[str, Any]) -> dict[str, Any]:
    """The values for fields that their source has stopped setting."""
    if isinstance(row, Sink) and "name" in dropped:  # only disable it, so its cursor survives if the entry returns
        return {"enabled": False}
    # Keep the limits, which still apply to the team's members or the client's token.
    if isinstance(row, Team | Client) and "name" in dropped:
        return {"enabled": False} if isinstance(row, Client) else {}
    if not isinstance(row, Provider):
        return {name: getattr(type(row)(), name) for name in dropped}
    namesake = ADAPTERS.get(row.name.lower())
    own_name = not (namesake and namesake.base_url and namesake.made_by_key)
    if "name" in dropped and own_name:  # its whole entry was removed, and it is not a built-in that a key creates
        return {"enabled": False}
    usual = Provider(name=row.name, kind=row.kind if own_name else row.name.lower(), **keyless_defaults(row.kind))
    # When a whole entry is removed, keep its address: keys that were meant for a relay must not go to the vendor.
    staying = ("base_url", "private") if "name" in dropped else ()
    values = {name: getattr(usual, name) for name in dropped if name not in staying}
    return values | {"enabled": True} if "name" in changes and own_name else values

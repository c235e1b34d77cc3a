"""Writes to a row only what its source has changed since the last import, and keeps the guards that it leaves out."""

import copy
import json
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, models

from balancer.backoffice.credentials import CREDENTIALS, host_of
from balancer.core.guards import guards_of, loosens
from balancer.models import Client, Imported, RankingSettings, Sink, Team
from bowen.config.built_in import keyless_defaults
from bowen.config.cuts import CUT_SHORT, looks_cut
from bowen.config.desired_state import DesiredState, Fields, Given
from bowen.config.errors import SettingsError
from providers.models import Provider, Vault, fingerprint
from providers.registry import ADAPTERS
from providers.validators import UNWORKABLE, validate_key, validate_proxy

# These are stored encrypted, so the models' own validation cannot read them.
_SECRETS = {"proxy": validate_proxy, "key": validate_key}
# Starts the source of a record whose line has left the file while its value stays.
_KEPT = "kept:"


class InvalidField(SettingsError):
    def __init__(self, message: str, field: str) -> None:
        super().__init__(message)
        self.field = field


class RowWriter:
    def __init__(self) -> None:
        self._pepper = Vault.pepper()
        self._last = {row.path: row for row in Imported.objects.exclude(path__startswith="key/")}
        self.kept: list[str] = []  # the guards that this import is the first to find left out
        # Earlier releases read `null` as a blank, so one that is already in the file must not undo an admin's edit.
        self.ignores_new_nulls = False

    def update(self, row: models.Model, prefix: str, fields: Fields, desired: DesiredState) -> None:
        fields = {name: given for name, given in fields.items() if self._counts(row, prefix + name, name, given)}
        changed = {name for name, given in fields.items() if self.changed(prefix + name, given.value)}
        mine = (path for path, last in self._last.items() if path.startswith(prefix) and last.source in desired.sources)
        dropped = [name for path in mine if (name := path.removeprefix(prefix)) not in fields]
        if row.pk is None:
            if not self._makes_row(prefix, [fields[name] for name in changed]):
                return
            changed, dropped = set(fields), []
        changes = self._values(row, prefix, {name: fields[name] for name in changed})
        released = self._released(row, prefix, fields, changes, dropped)
        kept = [name for name in dropped if name not in released and loosens(row, name, _usual(row, name))]
        values = _undone(row, dropped, kept) | {name: _usual(row, name) for name in released}
        if isinstance(row, Provider) and "name" in changed and _has_own_name(row):
            values |= {} if prefix + "enabled" in self._last else {"enabled": True}  # its entry has come back
        self._note_kept(row, prefix, kept, entry_left="name" in dropped)
        if values or changes:
            self._write(row, prefix, values | changes, fields, desired.warnings)
        for name, given in fields.items():
            last = self._last.get(prefix + name)
            # If a stdio process has the same variable as the server, the server stays the recorded source.
            if name in changed or (last and last.source not in (given.source, f"serve:{given.source}")):
                self.remember(prefix + name, given.value, given.source)
        for name in kept:
            Imported.objects.filter(path=prefix + name).update(source=_KEPT + self._last[prefix + name].source)
        if forgotten := {*dropped, *released}.difference(kept):
            Imported.objects.filter(path__in=[prefix + name for name in forgotten]).delete()

    def tighten(self, row: models.Model, prefix: str, fields: Fields) -> None:
        """Writes only those fields of a bad entry that are valid, and set a guard which nobody has set."""
        for name, given in fields.items():
            if given.is_set and self.changed(prefix + name, given.value) and _sets_a_guard(row, name, given.value):
                self._write(row, prefix, {name: given.value}, fields, [])
                self.remember(prefix + name, given.value, given.source)

    def _makes_row(self, prefix: str, changed: list[Given]) -> bool:
        """A row that an operator deleted comes back only when its entry changes, and a cut last value is no change."""
        was_deleted = prefix + "name" in self._last
        return any(given.is_set and not (was_deleted and given.last_words is not None) for given in changed)

    def _counts(self, row: models.Model, path: str, name: str, given: Given) -> bool:
        """Whether the value counts as written in the file. Otherwise its field counts as left out."""
        if given.value is None:
            return name in guards_of(row)
        if given.how == "written" or not self.changed(path, given.value):
            return True
        if given.how == "implied":
            return path not in self._last or not loosens(row, name, given.value)
        return _sets_a_guard(row, name, given.value)

    def _values(self, row: models.Model, prefix: str, changed: Fields) -> dict[str, Any]:
        return {
            name: given.value if given.is_set else _usual(row, name)
            for name, given in changed.items()
            if given.is_set or prefix + name in self._last or not self.ignores_new_nulls
        }

    def _released(
        self, row: models.Model, prefix: str, fields: Fields, changes: dict[str, Any], dropped: list[str]
    ) -> list[str]:
        """The left-out fields that belonged to an address or a kind which this import replaces."""
        names: tuple[str, ...] = ()
        if isinstance(row, Provider | Sink) and changes.get("kind", row.kind) != row.kind:
            names = CREDENTIALS.get(type(row), ("request", "options"))
        elif isinstance(row, RankingSettings | Sink) and host_of(changes.get("url", row.url)) != host_of(row.url):
            names = CREDENTIALS[type(row)]
        left_out = (name for name in names if name not in fields and prefix + name in self._last)
        return [name for name in left_out if name in dropped or self._last[prefix + name].source.startswith(_KEPT)]

    def _note_kept(self, row: models.Model, prefix: str, kept: list[str], *, entry_left: bool) -> None:
        if not (entry_left and _is_switched_off_without_entry(row)):
            from_file = (name for name in kept if self.changed(prefix + name, _usual(row, name)))
            self.kept += [(prefix + name).replace("/", ".") for name in from_file]

    def _write(
        self, row: models.Model, prefix: str, values: dict[str, Any], fields: Fields, warnings: list[str]
    ) -> None:
        stored = copy.copy(row)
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
                        raise InvalidField(problem, name) from None
                    warnings.append(problem)
        for name in values.keys() & fields.keys() if row.pk else ():
            if self._is_cut(stored, prefix + name, name, getattr(row, name), fields[name]):
                raise SettingsError(f"{fields[name].where}: {CUT_SHORT}")
        try:
            row.save()
        except (IntegrityError, DataError) as error:  # its own message may quote a value
            where = next((fields[name].where for name in ("name", *values) if name in fields), str(row))
            advice = "Check the database for a constraint or a trigger of its own."
            raise SettingsError(f"{where}: the database refused this ({type(error).__name__}). {advice}") from None

    def _is_cut(self, stored: models.Model, path: str, name: str, new: Any, given: Given) -> bool:
        if not (given.ends_file and loosens(stored, name, new)):
            return False
        old = getattr(stored, name)
        # After an edit in the admin, there is no telling what the file said before.
        was_edited = isinstance(old, str) and path in self._last and self.changed(path, old)
        return looks_cut(old, new, given.last_words) or (was_edited and given.last_words is not None)

    def mark(self, value: Any) -> str:
        """Returns the keyed hash that is stored in place of the value, since some values are secrets."""
        return fingerprint(json.dumps(value, sort_keys=True, default=str), self._pepper)

    def changed(self, path: str, value: Any) -> bool:
        return path not in self._last or self._last[path].value != self.mark(value)

    def remember(self, path: str, value: Any, source: str) -> None:
        Imported.objects.update_or_create(path=path, defaults={"source": source, "value": self.mark(value)})


def _place(row: models.Model, name: str, fields: Fields) -> str:
    return fields[name].where if name in fields else f"{fields['name'].where if 'name' in fields else row}: {name}"


def _check_secrets(values: dict[str, Any]) -> None:
    for name, validate in _SECRETS.items():
        try:
            if values.get(name):
                validate(values[name])
        except ValidationError as error:
            raise ValidationError({name: error}) from None


def _sets_a_guard(row: models.Model, name: str, value: Any) -> bool:
    """Whether the value is valid, and only tightens a guard that nobody has set."""
    if name not in guards_of(row) or getattr(row, name) != _usual(row, name) or loosens(row, name, value):
        return False
    trial = copy.copy(row)
    setattr(trial, name, value)
    try:
        trial.full_clean()
    except ValidationError:
        return False
    return True


def _has_own_name(row: Provider) -> bool:
    """Whether only its entry describes it: it is not a built-in kind, which a key alone creates."""
    namesake = ADAPTERS.get(row.name.lower())
    if namesake and namesake.role == "public_engine" and row.kind != namesake.kind:
        return True  # such as `tavily_free`, for a key on Tavily's free plan
    return not (namesake and namesake.base_url and namesake.made_by_key)


def _is_switched_off_without_entry(row: models.Model) -> bool:
    return isinstance(row, Sink | Client) or (isinstance(row, Provider) and _has_own_name(row))


def _usual(row: models.Model, name: str) -> Any:
    """The value that a field has when nothing sets it."""
    if not isinstance(row, Provider):
        return getattr(type(row)(), name)
    kind = row.kind if _has_own_name(row) else row.name.lower()
    return getattr(Provider(name=row.name, kind=kind, **keyless_defaults(row.kind)), name)


def _undone(row: models.Model, dropped: list[str], kept: list[str]) -> dict[str, Any]:
    """The values for fields that their source has stopped setting."""
    # Nothing else changes, so that a sink's cursor and a client's limits are there if the entry returns.
    if "name" in dropped and _is_switched_off_without_entry(row):
        return {"enabled": False}
    if "name" in dropped and isinstance(row, Team):  # its rules still apply to its members
        return {}
    return {name: _usual(row, name) for name in dropped if name not in kept}

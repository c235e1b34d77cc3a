"""The YAML file's fields. A stored setting has the default and help text of its model's field, which the admin shows.

A docstring under a field of the schema takes the place of that help text.
"""

from collections.abc import Iterator
from typing import Any, get_args

from django.db import models
from pydantic import BaseModel

from balancer.models import Client, SignInSettings, Team
from bowen.config.desired_state import HEALTH_CHECK, SECTIONS
from bowen.config.importer import SECTION_MODELS
from bowen.config.schema import ClientEntry, PolicySection, ProviderEntry, SettingsDocument, SinkEntry, TeamEntry
from manual.docstrings import attribute_docstrings
from manual.markup import blocks, code, one_of, table, value
from providers.models import Provider

_ENTRIES: dict[str, tuple[str, type[BaseModel], type[models.Model]]] = {
    "providers": ("Each entry is named for its provider.", ProviderEntry, Provider),
    "teams": (
        "Each entry is named for its team. `member_limits` gives each person the limits of a client.",
        TeamEntry,
        Team,
    ),
    "clients": ("Each entry is named for its client.", ClientEntry, Client),
}


def settings() -> str:
    parts = []
    for name, field in SettingsDocument.model_fields.items():
        if name in _ENTRIES:
            lead, schema, model = _ENTRIES[name]
            parts += [f"## {name}", lead, _table(schema, model, HEALTH_CHECK)]
        else:
            stored_in = (SECTION_MODELS | {"sso": SignInSettings}).get(name)
            parts += [f"## {name}", _table(type(field.default), stored_in, SECTIONS.get(name, {}))]
        if name == "audit":
            parts += ["Each entry of `sinks` has these.", _table(SinkEntry, None, {})]
    return blocks(*parts)


def _table(schema: type[BaseModel], model: type[models.Model] | None, renamed: dict[str, str]) -> str:
    columns = {each.name: each for each in model._meta.fields} if model else {}
    rows = []
    for path, default, meaning, choices in _leaves(schema):
        if column := columns.get(renamed.get(path) or path.replace("member_limits.", "member_")):
            default = column.get_default()
            meaning = meaning or str(column.help_text)
            choices = choices or [choice for choice, _ in column.flatchoices if choice]
        rows.append((code(path), value(default), f"{meaning} {one_of(choices)}"))
    return table(("Field", "Default", "Meaning"), rows)


def _leaves(schema: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, Any, str, list[str]]]:
    described = attribute_docstrings(schema)
    for name, field in schema.model_fields.items():
        if isinstance(field.default, PolicySection):
            yield name, None, "Rules that add to the install's, with the fields of the section `policy`.", []
        elif isinstance(field.default, BaseModel):
            yield from _leaves(type(field.default), f"{prefix}{name}.")
        else:
            choices = [each for each in get_args(field.annotation) if isinstance(each, str)]
            yield prefix + name, None if field.is_required() else field.default, described.get(name, ""), choices

"""The settings that files and environment variables specify, mapped to model fields."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from bowen.config.schema import Policy, Ranking, Sso
from bowen.config.yaml_file import Place, YamlFile

# Maps each path in the YAML file to its model field, by section.
SECTIONS = {
    "balancer": {
        "retry_count": "retry_count",
        "deadline": "deadline",
        "long_deadline": "long_deadline",
        "monthly_budget": "monthly_budget",
        "hedge.enabled": "hedge_enabled",
        "circuit_breaker.enabled": "breaker_enabled",
        "circuit_breaker.failure_threshold": "failure_threshold",
        "circuit_breaker.cooldown": "cooldown",
    },
    "cache": {name: name for name in ("enabled", "ttl", "shared", "max_items", "max_megabytes")},
    "reading": {"first": "reading_first"},
    "ranking": {name: name for name in Ranking.model_fields},
    "audit": {"privacy": "privacy", "retention_days": "retention_days", "allow_recordings": "allow_recordings"},
    "policy": {name: name for name in Policy.model_fields},
    "sso": {name: name for name in Sso.model_fields},
}
HEALTH_CHECK = {"health_check.interval": "check_interval", "health_check.failure_threshold": "check_failure_threshold"}


class Given(NamedTuple):
    value: Any
    source: str  # a file's path or a variable's name
    where: str  # for messages


Fields = dict[str, Given]


@dataclass
class DesiredState:
    sections: dict[str, Fields] = field(default_factory=dict)
    providers: dict[str, Fields] = field(default_factory=dict)
    keys: dict[str, Given] = field(default_factory=dict)  # a list of keys for each provider
    skipped: set[str] = field(default_factory=set)  # providers whose entry is bad, and which stay as they are
    # Providers whose key list is invalid, so none of their keys is treated as removed.
    unread_keys: set[str] = field(default_factory=set)
    # The sources read in this import; a setting that one of them has stopped giving is reset.
    sources: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def given_fields(file: YamlFile, section: object, place: Place, names: dict[str, str]) -> Fields:
    """The fields that are set in a section. `names` has the model's field for each path in it."""
    values = ((path, attrgetter(path)(section)) for path in names)
    return {
        names[path]: Given(value, str(file.path), file.where((*place, *path.split("."))))
        for path, value in values
        if value is not None
    }


def named_entry(file: YamlFile, entry: object, place: Place, names: dict[str, str]) -> Fields:
    return {"name": Given(place[-1], str(file.path), file.where(place))} | given_fields(file, entry, place, names)


def from_file(file: YamlFile) -> DesiredState:
    desired = DesiredState(
        warnings=list(file.warnings), sources={str(file.path)} if file.path and not file.blank else set()
    )

    for name, names in SECTIONS.items():
        desired.sections[name] = given_fields(file, getattr(file.document, name), (name,), names)
    for name, entry in file.providers.items():
        names = {each: each for each in type(entry).model_fields if each != "health_check"} | HEALTH_CHECK
        place = ("providers", name)
        desired.providers[name] = named_entry(file, entry, place, names)
    desired.skipped = file.document.providers.keys() - file.providers.keys()
    return desired

"""The settings that files and environment variables specify, mapped to model fields."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from bowen.config.schema import PolicySection, ProviderEntry, RankingSection, Sso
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
    "ranking": {name: name for name in RankingSection.model_fields},
    "audit": {"privacy": "privacy", "retention_days": "retention_days", "allow_recordings": "allow_recordings"},
    "policy": {name: name for name in PolicySection.model_fields},
    "sso": {name: name for name in Sso.model_fields},
}
HEALTH_CHECK = {"health_check.interval": "check_interval", "health_check.failure_threshold": "check_failure_threshold"}
_PROVIDER = {name: name for name in ProviderEntry.model_fields if name != "health_check"} | HEALTH_CHECK


class Given(NamedTuple):
    value: Any  # None stands for a written `null`
    source: str  # a file's path or a variable's name
    where: str  # for messages
    # An implied value is the default of an entry that does not give one. A misspelt one stands under an unknown name.
    how: Literal["written", "implied", "misspelt"] = "written"
    ends_file: bool = False  # whether the file stops in it, so that it may be cut short
    last_words: str | None = None  # see `cuts.Ending`

    @property
    def is_set(self) -> bool:
        return self.value is not None


Fields = dict[str, Given]


@dataclass
class DesiredState:
    sections: dict[str, Fields] = field(default_factory=dict)
    providers: dict[str, Fields] = field(default_factory=dict)
    keys: dict[str, Given] = field(default_factory=dict)  # a list of keys for each provider
    skipped: set[str] = field(default_factory=set)  # providers whose entry is bad
    bad_providers: dict[str, Fields] = field(default_factory=dict)  # what can be read of such entries
    # Providers whose key list is invalid, so none of their keys is treated as removed.
    unread_keys: set[str] = field(default_factory=set)
    # The sources read in this import; a setting that one of them has stopped giving is reset.
    sources: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def given_fields(file: YamlFile, section: object, place: Place, names: dict[str, str]) -> Fields:
    """The fields that are set in a section. `names` has the model's field for each path in it."""
    fields = {}
    for path, name in names.items():
        inner = (*place, *path.split("."))
        given = Given(attrgetter(path)(section), str(file.path), file.where(inner))
        if inner in file.ending.unclosed:
            given = given._replace(ends_file=True, last_words=file.ending.last_words)
        if given.is_set or inner in file.nulls:
            fields[name] = given
        elif inner in file.misspelt:
            fields[name] = given._replace(value=file.misspelt[inner], how="misspelt")
    return fields


def named_entry(file: YamlFile, entry: object, place: Place, names: dict[str, str]) -> Fields:
    return {"name": Given(place[-1], str(file.path), file.where(place))} | given_fields(file, entry, place, names)


def from_file(file: YamlFile) -> DesiredState:
    desired = DesiredState(sources={str(file.path)} if file.path and not file.blank else set())
    for name, names in SECTIONS.items():
        desired.sections[name] = given_fields(file, getattr(file.document, name), (name,), names)
    for name, entry in file.providers.items():
        desired.providers[name] = named_entry(file, entry, ("providers", name), _PROVIDER)
    for name, entry in file.bad_providers.items():
        desired.bad_providers[name] = given_fields(file, entry, ("providers", name), _PROVIDER)
    desired.skipped = file.document.providers.keys() - file.providers.keys()
    return desired

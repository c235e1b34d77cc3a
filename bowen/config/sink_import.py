"""Maps the YAML file's `audit.sinks` to the fields of the Sink model."""

from collections import Counter
from urllib.parse import urlsplit

from django.utils.text import slugify

from balancer.models import Sink
from bowen.config.cuts import CUT_SHORT
from bowen.config.desired_state import Fields, Given, given_fields
from bowen.config.errors import SettingsError
from bowen.config.schema import SinkEntry
from bowen.config.yaml_file import Place, YamlFile


def desired_sinks(file: YamlFile) -> dict[str, Fields]:
    """Each sink's fields, by its name. One with no name is named for its kind and host."""
    sinks: dict[str, Fields] = {}
    unnamed = Counter[str]()
    for number, entry in enumerate(file.document.audit.sinks or ()):
        place = ("audit", "sinks", str(number))
        if not (name := entry.name):
            unnamed[name := f"{entry.kind}-{_host(entry.url)}"] += 1
            name += f"-{unnamed[name]}" if unnamed[name] > 1 else ""
        if name in sinks:
            raise SettingsError(f"{file.where(place)}: another sink has the same name.")
        named = Given(name, str(file.path), file.where((*place, "name")))
        sinks[name] = _fields(file, entry, place) | {"name": named}
    _refuse_cut_entry(file, sinks)
    return sinks


def _fields(file: YamlFile, entry: SinkEntry, place: Place) -> Fields:
    fields = given_fields(file, entry, place, {name: name for name in SinkEntry.model_fields})
    for name in fields.keys() - entry.model_fields_set:
        if (*place, name) not in file.nulls:
            fields[name] = fields[name]._replace(how="implied")
    return fields


def _refuse_cut_entry(file: YamlFile, sinks: dict[str, Fields]) -> None:
    """A last entry that has lost its name, or part of its host, would make a new sink, which gets the whole audit."""
    place = ("audit", "sinks", str(len(sinks) - 1))
    if place not in file.ending.unclosed:
        return
    name, fields = list(sinks.items())[-1]
    is_new = not Sink.objects.filter(name=name).exists()
    if is_new and any(row.url.startswith(fields["url"].value) for row in Sink.objects.exclude(name__in=sinks)):
        raise SettingsError(f"{file.where(place)}: {CUT_SHORT}")


def _host(url: str) -> str:
    try:
        return slugify((urlsplit(url).hostname or "").replace(".", "-"))[:80]
    except ValueError:  # the model's validation reports the bad URL
        return ""

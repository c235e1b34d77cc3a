"""Maps the YAML file's `audit.sinks` to the fields of the Sink model."""

from collections import Counter
from urllib.parse import urlsplit

from django.utils.text import slugify

from bowen.config.desired_state import Given
from bowen.config.errors import SettingsError
from bowen.config.yaml_file import YamlFile


def desired_sinks(file: YamlFile) -> dict[str, dict[str, Given]]:
    """Each sink's fields, by its name. One with no name is named for its kind and host."""
    sinks: dict[str, dict[str, Given]] = {}
    unnamed = Counter[str]()
    for number, entry in enumerate(file.document.audit.sinks or ()):
        place = ("audit", "sinks", str(number))
        if not (name := entry.name):
            unnamed[name := f"{entry.kind}-{_host(entry.url)}"] += 1
            name += f"-{unnamed[name]}" if unnamed[name] > 1 else ""
        if name in sinks:
            raise SettingsError(f"{file.where(place)}: another sink has the same name.")
        values = entry.model_dump(include=set(type(entry).model_fields), exclude_none=True) | {"name": name}
        sinks[name] = {
            field: Given(value, str(file.path), file.where((*place, field))) for field, value in values.items()
        }
    return sinks


def _host(url: str) -> str:
    try:
        return slugify((urlsplit(url).hostname or "").replace(".", "-"))[:80]
    except ValueError:  # the model's validation reports the bad URL
        return ""

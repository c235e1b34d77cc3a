"""The form field for a provider's declaration: how to build its HTTP request or parse its response."""

import re
import textwrap
from contextlib import suppress
from typing import Any

import yaml
from django import forms
from django.utils.translation import gettext as _
from unfold.widgets import UnfoldAdminTextareaWidget

from balancer.backoffice.jobs.stored_text import translated
from bowen.config.yaml_file import read_declaration
from providers.validators import is_storable

_HEADING = re.compile(r"\A\s*(?:request|response): *\n")


class DeclarationField(forms.CharField):
    """Takes YAML or JSON, as the settings file would, and shows YAML."""

    def __init__(self, example: str, **kwargs: Any) -> None:
        widget = UnfoldAdminTextareaWidget(
            {"rows": 7, "placeholder": example, "spellcheck": "false", "class": "bw-mono"}
        )
        super().__init__(required=False, strip=False, max_length=20_000, widget=widget, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=200).strip() if value else ""
        return value

    def clean(self, value: Any) -> Any:
        try:
            declared = _read_pasted(super().clean(value)) or {}
        except ValueError as error:
            raise forms.ValidationError(_("This cannot be read: %s") % translated(str(error))) from None
        if not (isinstance(declared, dict) and _is_json(declared) and is_storable(declared)):
            raise forms.ValidationError(_("Write “name: value” lines, and put each placeholder in quotes."))
        return declared

    def has_changed(self, initial: Any, data: Any) -> bool:
        return str(self.prepare_value(initial) or "").splitlines() != (data or "").strip().splitlines()


def in_readers_language(message: str) -> str:
    """Translates what is wrong with a declaration. The name of the field at fault may stand before it."""
    if (whole := translated(message)) != message:
        return whole
    place, colon, problem = message.partition(": ")
    return place + colon + translated(problem)


def _read_pasted(text: str) -> Any:
    """Reads lines as they are copied out of a settings file: indented, and perhaps with their heading."""
    text = text.replace("\N{NO-BREAK SPACE}", " ").replace("\r\n", "\n")
    text = _HEADING.sub("\n", text)  # a blank line stays, so that an error gives the right line number
    try:
        return read_declaration(text)
    except ValueError:
        first, _newline, rest = text.strip().partition("\n")  # a selection often starts after the first line's indent
        with suppress(ValueError):
            return read_declaration(f"{first}\n{textwrap.dedent(rest)}")
        raise


def _is_json(value: object) -> bool:
    """Whether the value holds only JSON types. YAML can also produce dates, bytes and sets."""
    if isinstance(value, dict):
        return all(isinstance(name, str) and _is_json(part) for name, part in value.items())
    return all(map(_is_json, value)) if isinstance(value, list) else isinstance(value, str | int | float | None)

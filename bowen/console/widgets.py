"""Inputs that the theme does not have."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from unfold import widgets

from balancer.core.text import split_list
from providers.encryption import WrongEncryptionKey, decrypt, encrypt

Checkboxes = widgets.UnfoldAdminCheckboxSelectMultipleWidget


class SecretWidget(forms.Widget):
    """An input that never echoes the typed secret. If another field has an error, the page keeps it encrypted."""

    refused = False

    def format_value(self, value: object) -> None:
        return None

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        if (typed := data.get(name, "")).strip():
            return typed
        with suppress(WrongEncryptionKey, ValueError):
            field, _colon, kept = decrypt(data.get(f"{name}-kept", "")).partition(":")
            if field == name:  # so that no stored ciphertext can be passed off as typed
                return kept
        return ""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        kept = encrypt(f"{name}:{value}") if value and not self.refused else ""
        context = {"input": super().render(name, value, attrs, renderer), "name": name, "typed": bool(value)}
        return render_to_string("console/widgets/secret.html", context | {"kept": kept})


class SecretInput(SecretWidget, forms.TextInput):
    def __init__(self) -> None:
        super().__init__({"class": " ".join(widgets.INPUT_CLASSES), "autocomplete": "off", "spellcheck": "false"})


class SecretArea(SecretWidget, forms.Textarea):
    def __init__(self) -> None:
        classes = " ".join([*widgets.TEXTAREA_CLASSES, "bw-mono"])
        super().__init__({"class": classes, "rows": 6, "autocomplete": "off", "spellcheck": "false"})


class AddressInput(forms.TextInput):
    """A URL input that shows its value without credentials, query string or fragment, which may hold a key."""

    def __init__(self) -> None:
        super().__init__({"class": " ".join(widgets.INPUT_CLASSES)})

    def format_value(self, value: Any) -> str | None:
        return re.sub(r"[?#].*", "", re.sub(r"^(\w+://)?[^?#]*@", r"\1", value or ""))


class OrderedPicker(forms.Widget):
    """A list of checkboxes that can be reordered. Its value is the ticked names, in order, separated by commas."""

    use_fieldset = True

    def __init__(self, notes: Mapping[str, str]) -> None:
        super().__init__()
        self._notes = notes  # maps each selectable name to the note shown beside it

    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        return ", ".join(data.getlist(name))

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        picked = split_list(value or "")
        options = [(each, each in picked, self._notes.get(each)) for each in dict.fromkeys([*picked, *self._notes])]
        return render_to_string("console/widgets/ordered_picker.html", {"name": name, "options": options})

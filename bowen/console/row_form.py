"""The base form for editing a row, which preserves changes that other users saved while the page was open."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from balancer.core.guards import guards_of
from balancer.core.text import split_list
from bowen.console.forms import ConsoleForm
from bowen.console.widgets import OrderedPicker

Shown = str | bool | list[str]


class RowForm(ConsoleForm):
    """Merges three values of each field: as the page opened, as posted, and as stored now.

    A field that the user left alone takes the stored value. A field that both this user and someone else changed is an
    error, and saving again overwrites the other person's value. A guard that is not posted keeps its value too.
    """

    instance: Any
    consequences_of: Callable[[Any], list[str]]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        editable = [each for each in self if not each.field.disabled] if self.instance.pk else []
        self._stored = {each.name: _shown(each.field, each.field.prepare_value(each.initial)) for each in editable}
        self._conflicts: list[str] = []
        if isinstance(self.data, QueryDict):
            self.data = self._merged(self.data.copy())

    @property
    def opened(self) -> str:
        """The stored values as JSON. The page posts them back in a hidden input, so concurrent edits are detected."""
        return json.dumps(self._stored)

    def consequences(self) -> list[str]:
        return self.consequences_of(self) if self.instance.pk else []

    def clean(self) -> dict[str, Any] | None:
        for name in self._conflicts:
            stored = self._stored[name]
            text = Truncator(", ".join(stored) if isinstance(stored, list) else str(stored)).chars(200)
            problem = _("Since you opened this page, someone else saved “%s” here. Save again to replace it.")
            self.add_error(name, problem % text)
        return super().clean()

    def _merged(self, data: QueryDict) -> QueryDict:
        opened = _read_object(data.get("opened", ""))
        for name, stored in self._stored.items():
            if name in guards_of(self.instance) and self._is_left_out(name, data, opened):
                _put(data, name, stored)
                continue
            if opened.get(name, stored) == stored:
                continue
            typed = _shown(self.fields[name], self[name].data)
            if typed == opened[name]:
                _put(data, name, stored)
            elif typed != stored:
                self._conflicts.append(name)
        return data

    def _is_left_out(self, name: str, data: QueryDict, opened: dict[str, Any]) -> bool:
        """Browsers post nothing for an unticked box, so a box counts as left out only if its page did not show it."""
        is_box = isinstance(self._stored[name], bool | list)
        return name not in data and not (is_box and name in opened)


def _put(data: QueryDict, name: str, value: Shown) -> None:
    data.setlist(name, value if isinstance(value, list) else [str(value)])


def _shown(field: forms.Field, value: Any) -> Shown:
    """Normalizes a value, so that its stored and its posted versions compare equal."""
    if isinstance(field, forms.BooleanField):
        return bool(value)
    if isinstance(field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField):
        return sorted(map(str, value or ()))
    if isinstance(field.widget, OrderedPicker):
        return split_list(value or "")
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def _read_object(text: Any) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}

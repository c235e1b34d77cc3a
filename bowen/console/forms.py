"""Base classes for the admin's forms."""

import copy
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from django import forms
from django.forms.utils import ErrorList
from django.http import QueryDict
from django.utils.crypto import salted_hmac
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from balancer.core.guards import guards_of
from balancer.core.text import split_list
from bowen.console.fields import parsed_on_server
from bowen.console.widgets import OrderedPicker, SecretWidget
from providers.stray_keys import HOLDS_KEY

Shown = str | bool | list[str]

_THEMED: dict[type[forms.Widget], type[forms.Widget]] = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
}


class ConsoleForm(forms.BaseForm):
    """The base of every form in the admin. `ConsoleAdmin` mixes it into the forms of models."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = {name: parsed_on_server(name, field) for name, field in self.fields.items()}
        self.unconfirmed: list[str] = []

    def consequences(self) -> list[str]:
        """Warnings about what saving this valid form would do. The user must confirm them before it is saved."""
        return []

    @property
    def confirmation(self) -> str:
        """The confirmation checkbox's value: an HMAC of the changed fields, so a further edit needs confirming too."""
        changes = [(name, str(self.cleaned_data.get(name))) for name in self.changed_data]
        return salted_hmac("confirmation", str(changes)).hexdigest()

    def non_field_errors(self) -> ErrorList:
        """A form that waits for a confirmation is invalid, so that it is not saved, but has no error to show."""
        return self.error_class() if self.unconfirmed else super().non_field_errors()

    def full_clean(self) -> None:
        super().full_clean()
        if (
            self.is_valid()
            and (consequences := self.consequences())
            and self.data.get("confirmed") != self.confirmation
        ):
            self.unconfirmed = consequences
            self.add_error(None, "unconfirmed")
        for name, field in self.fields.items():
            if isinstance(field.widget, SecretWidget):
                field.widget.refused = name in self.errors
            if self.has_error(name, HOLDS_KEY):
                data = copy.copy(self.data)
                data[name] = ""  # type: ignore[index]
                self.data = data


class PlainForm(ConsoleForm, forms.Form):
    """A non-model form, styled like the admin's model forms."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            if themed := _THEMED.get(type(field.widget)):
                field.widget = themed(attrs=field.widget.attrs)
                if isinstance(field, forms.ChoiceField):
                    field.choices = field.choices  # the setter copies the choices to the new widget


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


def with_default(values: Iterable[str]) -> list[tuple[str, Any]]:
    """Choices for a request's field, left untranslated so that they can be copied into an API call."""
    return [("", _("Default")), *((value, value) for value in values)]

"""Base classes for the admin's forms."""

import copy
from typing import Any

from django import forms
from django.forms.utils import ErrorList
from django.utils.crypto import salted_hmac
from unfold import widgets

from bowen.console.fields import parsed_on_server
from bowen.console.widgets import SecretWidget
from providers.stray_keys import HOLDS_KEY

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

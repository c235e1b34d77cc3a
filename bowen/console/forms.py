"""What the console's forms share."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.forms.fields import InvalidJSONInput
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from providers.validators import is_storable

_THEMED: dict[type[forms.Widget], type[forms.Widget]] = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.NumberInput: widgets.UnfoldAdminDecimalFieldWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
}


class PlainForm(forms.Form):
    """A form outside the model pages, whose fields look like theirs."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            if themed := _THEMED.get(type(field.widget)):
                field.widget = themed(attrs=field.widget.attrs)
                if isinstance(field, forms.ChoiceField):
                    field.choices = field.choices  # hands them to the new widget


class SecretInput(forms.TextInput):
    """Never sends back what was typed, not even when the form has errors."""

    def __init__(self) -> None:
        super().__init__({"class": " ".join(widgets.INPUT_CLASSES), "autocomplete": "off", "spellcheck": "false"})

    def format_value(self, value: object) -> None:
        return None


class SecretArea(forms.Textarea):
    """The same, for many lines."""

    def __init__(self) -> None:
        classes = " ".join([*widgets.TEXTAREA_CLASSES, "bw-mono"])
        super().__init__({"class": classes, "rows": 6, "autocomplete": "off", "spellcheck": "false"})

    def format_value(self, value: object) -> None:
        return None


def calendar_input(kind: str = "date") -> forms.Widget:
    """The browser's own picker, for a `date` or a `datetime-local`."""
    attrs = {"type": kind, "class": " ".join(widgets.INPUT_CLASSES)}
    return forms.DateInput(attrs, "%Y-%m-%d") if kind == "date" else forms.DateTimeInput(attrs, "%Y-%m-%dT%H:%M")


class MomentField(forms.DateTimeField):
    """An optional time in UTC."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, widget=calendar_input("datetime-local"), **kwargs)

    def to_python(self, value: Any) -> datetime | None:
        try:
            moment = super().to_python(value)
            return moment and moment.astimezone(UTC)
        except OverflowError:  # an offset took it past year 1 or 9999
            raise forms.ValidationError(self.error_messages["invalid"]) from None


class StorableJsonField(forms.JSONField):
    """Refuses JSON that parses but that a database would not take."""

    def to_python(self, value: Any) -> Any:
        with suppress(ValueError, RecursionError):
            if is_storable(parsed := super().to_python(value)):
                return parsed
        raise forms.ValidationError(_("This holds a character, a number or a nesting that cannot be stored."))

    def bound_data(self, data: Any, initial: Any) -> Any:
        return initial if self.disabled else InvalidJSONInput(data or "")  # shown again as it was typed


def checkboxes() -> forms.Widget:
    widget: forms.Widget = widgets.UnfoldAdminCheckboxSelectMultipleWidget()
    return widget

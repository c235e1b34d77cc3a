"""What the console's forms share."""

from typing import Any

from django import forms
from unfold import widgets

from bowen.console.fields import parsed_on_server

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


class PlainForm(ConsoleForm, forms.Form):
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


def checkboxes() -> forms.Widget:
    widget: forms.Widget = widgets.UnfoldAdminCheckboxSelectMultipleWidget()
    return widget


def calendar_input() -> forms.Widget:
    return forms.DateInput()

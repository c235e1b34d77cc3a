"""Form fields that the server parses from what was typed.

A browser's own number and date inputs drop letters and post a typo as empty, which would remove a limit.
So these are all text inputs.
"""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import JSONField
from django.forms.fields import InvalidJSONInput
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget

from bowen.console.display import NOTHING, plain_text
from providers.validators import is_storable

_IN_DOLLARS = ("budget", "price", "cost")  # how the name of a money field ends
_NUMBER = re.compile(r"[-+]?(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,5}|[0-9]{1,18}|(?=\.[0-9]))(?:\.[0-9]{1,24})?")
_MOMENT = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?:[T ]+([0-9]{1,2}):([0-9]{2}.*?))?(?: ?UTC)?")
_LAST_SECOND = time(23, 59, 59)


def _plain(value: object) -> str:
    """The value as stripped text, with full-width digits and signs (from a Chinese keyboard) converted to ASCII."""
    return unicodedata.normalize("NFKC", str("" if value is None else value)[:100]).strip()


def _refusal(message: Any, text: str) -> forms.ValidationError:
    return forms.ValidationError(message, code="invalid", params={"text": Truncator(text).chars(30)})


class NumberField(forms.Field):
    def __init__(self, *, whole: bool, dollars: bool = False, **kwargs: Any) -> None:
        super().__init__(widget=UnfoldAdminTextInputWidget({"autocomplete": "off"}), **kwargs)
        self.whole, self.dollars = whole, dollars

    def prepare_value(self, value: Any) -> Any:
        return f"{Decimal(repr(value)).normalize():f}" if isinstance(value, float) else value

    def to_python(self, value: Any) -> float | None:
        if not (text := _plain(value)):
            return None
        digits = text.removeprefix("$").lstrip() if self.dollars else text
        if not _NUMBER.fullmatch(digits):
            if re.fullmatch(r"[0-9.]*,[0-9.,]*", digits):
                raise _refusal(
                    _("“%(text)s” has a comma out of place. Write thousands as 1,000, decimals as 5.5."), text
                )
            raise _refusal(_("“%(text)s” is not a number. Write it in digits, with no unit, such as 1000."), text)
        if self.whole and "." in digits:
            raise _refusal(_("“%(text)s” is not a whole number."), text)
        return (int if self.whole else float)(digits.replace(",", ""))


class MomentField(forms.Field):
    """A time in UTC. A date alone means the start of that day or, with `end_of_day`, its last second."""

    example = "2030-03-31 18:00"

    def __init__(self, *, end_of_day: bool = False, required: bool = False, **kwargs: Any) -> None:
        widget = UnfoldAdminTextInputWidget({"placeholder": self.example, "autocomplete": "off"})
        super().__init__(required=required, widget=widget, **kwargs)
        self.end_of_day = end_of_day

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, datetime):
            return value
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S}".removesuffix(":00")

    def to_python(self, value: Any) -> date | None:
        if not (text := _plain(value)):
            return None
        with suppress(ValueError, OverflowError):  # a UTC offset can push the year outside 1 to 9999
            if match := _MOMENT.fullmatch(text):
                year, month, day, hour, rest = match.groups()
                usual = _LAST_SECOND if self.end_of_day else time()
                clock = time.fromisoformat(f"{hour:0>2}:{rest}") if hour else usual
                moment = datetime.combine(date(int(year), int(month), int(day)), clock, clock.tzinfo or UTC)
                return moment.astimezone(UTC)
        raise _refusal(_("“%(text)s” is not a valid date. Write it as 2030-03-31, year first."), text)


class DayField(MomentField):
    example = "2030-03-31"

    def to_python(self, value: Any) -> date | None:
        moment = super().to_python(value)
        return moment and date(moment.year, moment.month, moment.day)


class StorableJsonField(forms.JSONField):
    """Refuses JSON that parses but that a database would not take."""

    def to_python(self, value: Any) -> Any:
        with suppress(ValueError, RecursionError):
            if is_storable(parsed := super().to_python(value)):
                return parsed
        raise forms.ValidationError(_("This holds a character, a number or a nesting that cannot be stored."))

    def bound_data(self, data: Any, initial: Any) -> Any:
        return initial if self.disabled else InvalidJSONInput(data or "")  # shown again as it was typed


def parsed_on_server(name: str, field: forms.Field) -> forms.Field:
    """The replacement for one of Django's number or date fields. Any other field is returned as it is."""
    kept = {each: getattr(field, each) for each in ("label", "help_text", "required", "initial", "validators")}
    kept["disabled"] = field.disabled
    if isinstance(field, forms.IntegerField):  # the float and decimal fields are its subclasses
        whole = not isinstance(field, forms.FloatField | forms.DecimalField)
        return NumberField(whole=whole, dollars=name.endswith(_IN_DOLLARS), **kept)
    if isinstance(field, forms.DateTimeField | forms.SplitDateTimeField):
        return MomentField(**kept)
    return DayField(**kept) if isinstance(field, forms.DateField) else field


def as_text(field: JSONField, form_field: forms.Field | None) -> Callable[[Any], str]:
    """A read-only field that shows the value as its own form field would, or else as plain text, not JSON."""

    @admin.display(description=field.verbose_name)
    def shown(row: Any) -> str:
        value = getattr(row, field.name)
        if form_field and not isinstance(form_field, forms.JSONField):
            value = form_field.prepare_value(value)
        return format_html('<span class="bw-lines">{}</span>', plain_text(value) or NOTHING)

    shown.__name__ = field.name  # by this name Django finds the field's help text
    return shown

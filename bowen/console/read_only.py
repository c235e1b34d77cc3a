"""Shows stored lists and mappings as text, to those who may only read them."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import JSONField
from django.utils.html import format_html

from bowen.console.display import NOTHING, plain_text


def as_text(field: JSONField, form_field: forms.Field | None) -> Callable[[Any], str]:
    """A read-only field that shows the value as its own form field would, or else as plain text."""

    @admin.display(description=field.verbose_name)
    def shown(row: Any) -> str:
        value = getattr(row, field.name)
        if form_field and not isinstance(form_field, forms.JSONField):
            value = form_field.prepare_value(value)
        return format_html('<span class="bw-lines">{}</span>', plain_text(value) or NOTHING)

    shown.__name__ = field.name  # by this name Django finds the field's help text
    return shown

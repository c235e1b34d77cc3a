"""Checks on stored settings, shared by the admin, the management API and the import."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from providers.keys import MAX_KEY_CHARS, is_key
from providers.registry import ADAPTERS
from providers.units import parse_rate

# The ValidationError code for a `FieldProblem`. Importing a settings file treats these errors as warnings.
UNWORKABLE = "unworkable"

_MAX_JSON_DEPTH = 16

validate_name = RegexValidator(
    r"^\w[\w.-]*\Z", _("Use letters, digits, dots, hyphens and underscores, with no spaces.")
)


class FieldProblem(NamedTuple):
    """A value that can be stored, but will not work as intended. A model's `problems()` yields them."""

    field: str
    message: str


def refuse_new_problems(row: Any) -> None:
    """Raises ValidationError for the row's problems, in a model's `clean`.

    Problems that the stored row already has are ignored, so that it stays editable.
    """
    stored = type(row)._default_manager.filter(pk=row.pk).first()
    known, errors = set(stored.problems() if stored else ()), defaultdict(list)
    for problem in row.problems():
        if problem not in known:
            errors[problem.field].append(ValidationError(problem.message, code=UNWORKABLE))
    if errors:
        raise ValidationError(dict(errors))


def name_problems(row: Any) -> Iterator[FieldProblem]:
    others = type(row)._default_manager.filter(name__iexact=row.name).exclude(pk=row.pk).exclude(name=row.name)
    for name in others.values_list("name", flat=True):
        yield FieldProblem("name", gettext("This differs only in case from “%s”, so the two would be confused.") % name)


def validate_kind(kind: str) -> None:
    if kind not in ADAPTERS:
        raise ValidationError(_("Use one of: %(kinds)s."), params={"kinds": ", ".join(ADAPTERS)})


def validate_rate(text: str) -> None:
    try:
        parse_rate(text)
    except ValueError:
        raise ValidationError(_("Write a rate such as 5/s, 100/min or 1000/h.")) from None


def validate_timezone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValidationError(_("Write a time zone such as UTC or Asia/Shanghai.")) from None


def has_host(url: str, schemes: tuple[str, ...]) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0 and url.split() == [url]
    except ValueError:
        return False


def validate_base_url(url: str) -> None:
    if not has_host(url, ("http", "https")):
        raise ValidationError(_("Write an address that starts with http:// or https://."))
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValidationError(_("The address is shown and logged, so it cannot hold a password or a query."))


def validate_proxy(url: str) -> None:
    if not has_host(url, ("http", "https", "socks5", "socks5h")):
        raise ValidationError(_("Write a proxy such as http://host:3128 or socks5://host:1080."))


def validate_key(text: str) -> None:
    if not is_key(text):
        problem = _("A key is at most %(most)d ASCII letters, digits and signs, with no spaces.")
        raise ValidationError(problem, params={"most": MAX_KEY_CHARS})


def demo_refuses(keys: list[str]) -> bool:
    return settings.BOWEN_DEMO and not all("simulated" in key for key in keys)


def is_storable(value: object, depth: int = 0) -> bool:
    if isinstance(value, dict | list):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return depth < _MAX_JSON_DEPTH and all(is_storable(part, depth + 1) for part in parts)
    if isinstance(value, str):
        return "\0" not in value and value.encode(errors="replace").decode() == value
    return abs(value) < 2**63 if isinstance(value, int | float) else True

"""The API's errors, in the words of the playground's form and in the user's language."""

from typing import Any

from django.forms import BaseForm
from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from balancer.core.context_request import MAX_MORE_QUERIES
from balancer.core.errors import SearchError
from balancer.core.field_types import MAX_DOMAINS, MAX_QUERY_CHARS

SWITCHED_OFF_BY = {"cache": "fresh", "fallback": "only"}  # API field -> the checkbox that sets it to false


def validate(form: BaseForm, kind: type[BaseModel], given: dict[str, Any]) -> bool:
    """Whether the fields make a valid request. If not, the form gets every error; `parse` names only the first."""
    try:
        kind.model_validate(given)
    except ValidationError as invalid:
        for error in invalid.errors():
            field = str(error["loc"][0])
            name = SWITCHED_OFF_BY.get(field, field)
            if name not in form.errors:
                form.add_error(name if name in form.fields else None, _advice(name, error))
        return False
    return True


def _advice(field: str, error: ErrorDetails) -> str:
    """The message for a field that failed the request model's validation. It says what to type instead."""
    bounds = error.get("ctx", {})
    for bound, message in (
        ("le", _("Write a number of at most %s.")),
        ("ge", _("Write a number of at least %s.")),
        ("gt", _("Write a number above %s.")),
    ):
        if bound in bounds:
            return message % f"{bounds[bound]:,.0f}"
    domains = _("Write up to %d host names, such as example.com, with commas between.") % MAX_DOMAINS
    return {
        "query": _("Write from 1 to %d characters.") % MAX_QUERY_CHARS,
        "urls": _("Write an address that starts with http:// or https://, with no password in it."),
        "section": _("Write from 1 to %d characters.") % MAX_QUERY_CHARS,
        "queries": _("Write up to %d lines.") % MAX_MORE_QUERIES,
        "end_date": _("This is before the date in “From”."),
        "include_domains": domains,
        "exclude_domains": domains,
        "country": _("Write a country's two-letter code, such as US or CN."),
        "language": _("Write a language's code, such as en or zh-CN."),
        "only": _("Tick at least one provider, or switch this off."),
    }.get(field, error["msg"])


def headline(error: SearchError) -> str:
    """A translated summary of the error. It is shown above the English message that an API client would get."""
    return {
        429: _("A limit or a budget stopped this search."),
        502: _("No provider gave results."),
        503: _("No provider can take this search just now."),
        504: _("The deadline passed before a provider replied."),
    }.get(error.status, _("The search was refused.") if error.status < 500 else _("The search failed."))

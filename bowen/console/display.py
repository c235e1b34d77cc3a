"""Numbers, times and small pieces of markup, shown the same way on every page. All text is escaped."""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Literal, TypeAlias
from urllib.parse import urlsplit

from django.db.models import Model
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise
else:
    StrOrPromise = str

Words: TypeAlias = StrOrPromise  # text, perhaps still to be translated
Tone = Literal["good", "warn", "bad", "info", "off"]

NOTHING = "–"

# The tone and label for each outcome, of a whole search or of a single attempt.
OUTCOMES: dict[str, tuple[Tone, Words]] = {
    "ok": ("good", _("Served")),
    "empty": ("off", _("Nothing found")),
    "partial": ("warn", _("Partly served")),
    "stale": ("warn", _("Served stale")),
    "failed": ("bad", _("Failed")),
    "refused": ("warn", _("Refused")),
    "cancelled": ("off", _("Cancelled")),
    "invalid": ("bad", _("Key rejected")),
    "spent": ("bad", _("Out of quota")),
    "throttled": ("warn", _("Throttled")),
    "outage": ("bad", _("Outage")),
    "timeout": ("bad", _("Timed out")),
    "blocked": ("bad", _("Blocked")),
    "unrelated": ("warn", _("Unrelated results")),
    "retired": ("bad", _("Endpoint retired")),
    "lost": ("off", _("Lost to a hedge")),
    "probing": ("info", _("Still probing")),
    "skipped": ("off", _("Passed over")),
}

_ROLES = {
    "rival": _("A hedge to a slow call"),
    "probe": _("A probe of an open breaker"),
    "last_resort": _("A last resort, past an open breaker"),
}


def admin_url(model: type[Model] | Model, page: str = "", *args: object) -> str:
    """The admin URL of a model's list or of a row's change form, or, given `page`, of that page."""
    if isinstance(model, Model):
        page, args = page or "change", (model.pk, *args)
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page or 'changelist'}", args=args)


def money(dollars: float | None) -> str:
    """Formats dollars. Amounts under $0.10 keep up to six decimals, since a search can cost a tenth of a cent."""
    if dollars is None:
        return NOTHING
    if dollars >= 0.1 or not dollars:
        return f"${dollars:,.2f}"
    return "$" + f"{dollars:.6f}".rstrip("0").ljust(4, "0")


def count(number: float | None) -> str:
    return NOTHING if number is None else f"{number:,.0f}"


def percent(share: float | None) -> str:
    """Formats a fraction as a percentage. Never rounds up to 100%, which would hide a failure."""
    if share is None:
        return NOTHING
    return "100%" if share >= 1 else f"{min(share, 0.999):.1%}"


def duration(ms: float | None) -> str:
    if ms is None:
        return NOTHING
    return f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:.2f} s"


def moment(when: datetime | None) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if when else NOTHING


def plain_text(value: object) -> str:
    """A stored JSON value without JSON's punctuation: a list has commas, and a mapping a line for each name."""
    if isinstance(value, Mapping):
        return "\n".join(f"{name}: {_inner_text(part)}" for name, part in value.items())
    if isinstance(value, list):
        return ", ".join(map(_inner_text, value))
    return str(value).lower() if isinstance(value, bool) else str(NOTHING if value is None else value)


def _inner_text(value: object) -> str:
    text = plain_text(value)
    return textwrap.indent(f"\n{text}", "  ") if isinstance(value, Mapping) else text


def pill(tone: Tone, label: Words) -> SafeString:
    return format_html('<span class="bw-pill bw-{}">{}</span>', tone, label)


def outcome(name: str) -> SafeString:
    return pill(*OUTCOMES.get(name, ("off", name)))


def detailed(main: object, *details: object) -> SafeString:
    """A value with lines of small print under it."""
    lines = format_html_join("", '<span class="bw-quiet bw-detail">{}</span>', ((each,) for each in details if each))
    return format_html("<div>{}{}</div>", main, lines)


def meter(text: str, share: float, tone: Tone) -> SafeString:
    bar = '<div class="bw-nowrap">{}<span class="bw-meter bw-{}"><span style="width: {}%"></span></span></div>'
    return format_html(bar, text, tone, round(100 * min(max(share, 0), 1)))


def gauge(amount: float, limit: float | None, show: Callable[[float], str]) -> str:
    """The formatted amount or, if there is a limit, "amount / limit" with a progress bar."""
    if limit is None:
        return show(amount)
    share = amount / limit if limit else 1
    return meter(f"{show(amount)} / {show(limit)}", share, "bad" if share >= 1 else "info")


def link(url: str, text: object) -> SafeString:
    return format_html('<a class="bw-link" href="{}">{}</a>', url, text)


def web_link(url: str, text: str = "") -> SafeString:
    """An external link that opens in a new tab and sends no Referer. Anything but an http(s) URL stays plain text."""
    try:
        is_web = urlsplit(url).scheme in ("http", "https")
    except ValueError:
        is_web = False
    if not is_web:
        return format_html("{}", text or url)
    return format_html('<a class="bw-link" href="{}" target="_blank" rel="noreferrer">{}</a>', url, text or url)


def link_button(url: str, label: Words) -> SafeString:
    return format_html('<a class="bw-button" href="{}">{}</a>', url, label)


def post_button(url: str, label: Words, question: Words = "") -> SafeString:
    """A button that POSTs to `url`. It submits the `bw-post` form on every page, so it can sit inside another form."""
    asks = format_html(' data-confirm="{}"', question) if question else ""
    return format_html('<button class="bw-button" form="bw-post" formaction="{}"{}>{}</button>', url, asks, label)


def row(pieces: Iterable[str]) -> SafeString:
    return format_html('<div class="bw-row">{}</div>', format_html_join("", "{}", ((each,) for each in pieces)))


def timeline(attempts: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Adds each bar's layout to attempts in the audit's format. `left` and `width` are whole percentages."""
    spans = [(each.get("started_ms", 0), each.get("latency_ms", 0)) for each in attempts]
    end = max((start + length for start, length in spans), default=0) or 1
    return [
        {
            **attempt,
            "started_ms": start,
            "latency_ms": length,
            "called": attempt["outcome"] != "skipped",
            "tone": OUTCOMES.get(attempt["outcome"], ("off",))[0],
            "why": _ROLES.get(attempt.get("role", "")),
            "left": min(99, 100 * start // end),
            "width": 100 * length // end,
        }
        for attempt, (start, length) in zip(attempts, spans, strict=True)
    ]

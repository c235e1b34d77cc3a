"""The page that tries a text against the policy, and the list of calls that the policy applied to."""

import re
from typing import Any

from asgiref.sync import async_to_sync
from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from balancer.backoffice.filters import filter_searches
from balancer.core.callers import ClientConfig
from balancer.core.operators import find_operators
from balancer.models import Client
from balancer.policy.request_texts import PolicyHit
from balancer.policy.screen import redacted
from bowen.console.admins.searches import CursorForm
from bowen.console.audit_rows import hits_in, shown_hit
from bowen.console.forms import PlainForm
from bowen.console.running import gateway_of

_HITS_A_PAGE = 50
_URL = re.compile(r"https?://\S+", re.IGNORECASE)


class TryForm(PlainForm):
    text = forms.CharField(
        label=_("Text"),
        max_length=20_000,
        widget=UnfoldAdminTextareaWidget({"rows": 4, "autocomplete": "off", "spellcheck": "false"}),
        help_text=_("A query, or a URL. It is sent nowhere and is not kept."),
    )
    client = forms.ModelChoiceField(
        Client.objects.all(), label=_("Client"), required=False, empty_label=_("The install's policy alone")
    )


def try_text(request: HttpRequest) -> dict[str, Any]:
    form = TryForm(request.POST if request.method == "POST" else None, initial={"client": request.GET.get("client")})
    if not form.is_valid():
        return {"form": form}
    gateway, text, client = gateway_of(request), form.cleaned_data["text"], form.cleaned_data["client"]
    async_to_sync(gateway.catch_up)()  # the policy may have been saved a moment ago
    screen = gateway.screen_of(gateway.clients.named(client.name) if client else ClientConfig(""))
    found = screen.find(text)
    hits = [PolicyHit(each.rule, each.kind, each.action, "") for each in found]
    sent, is_url = redacted(text, found), bool(_URL.fullmatch(text))
    operators = find_operators(sent)
    urls = [text] if is_url else [f"https://{site.host}/" for site in (operators.sites if operators else ())]
    broken = list(filter(None, map(screen.domains.broken_by, urls))) if screen.domains else []
    hits += [PolicyHit(rule, "", "drop", "") for rule in broken]
    return {
        "form": form,
        "tried": True,
        "hits": [shown_hit(each) for each in dict.fromkeys(hits)],
        "blocked": screen.unreadable or any(each.action == "block" for each in hits),
        "sent": sent,
        "withheld": sent != text and is_url and not broken,
        "is_url": is_url,
        "off_limits": bool(broken),
    }


def recent_hits(request: HttpRequest) -> dict[str, Any]:
    page = CursorForm(request.GET).page(filter_searches(policy=True), _HITS_A_PAGE)
    for row in page["rows"]:
        row["hits"] = hits_in(row["options"])
    return page

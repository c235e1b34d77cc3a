"""The playground's page that reads one URL: whole, in parts, by section or as an outline."""

from typing import Any

from asgiref.sync import async_to_sync
from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from balancer import pipeline
from balancer.core.errors import SearchError
from balancer.core.reading_request import ExtractRequest
from balancer.core.request import is_absent, parse
from bowen.console.forms import PlainForm
from bowen.console.playground.errors import headline, validate
from bowen.console.running import caller_of, gateway_of


class ReadForm(PlainForm):
    urls = forms.CharField(label=_("The page's address"))
    section = forms.CharField(
        label=_("Section"), required=False, help_text=_("A name from the outline, a fragment, or a heading's words.")
    )
    query = forms.CharField(
        label=_("Query"), required=False, help_text=_("A long page is cut to the passages that match it.")
    )
    max_chars = forms.IntegerField(label=_("Most characters"), required=False, initial=20_000)

    def clean(self) -> None:
        given = {name: value for name, value in self.cleaned_data.items() if not is_absent(value)}
        given |= {"outline": "outline" in self.data, "offset": self.data.get("offset") or 0}
        if "urls" in given and validate(self, ExtractRequest, given):
            self.asked = parse(ExtractRequest, given)


def read_page(request: HttpRequest) -> dict[str, Any]:
    if request.method != "POST":
        return {"form": ReadForm()}
    data = request.POST.copy()
    if "open" in data:  # a section's button in an outline
        data["section"], data["query"] = request.POST.get("open", ""), ""
    form = ReadForm(data)
    if not form.is_valid():
        return {"form": form}
    try:
        reply = async_to_sync(pipeline.extract)(gateway_of(request), form.asked, caller_of(request, "playground"))
    except SearchError as error:
        return {"form": form, "error": error, "headline": headline(error)}
    return {"form": form, "reply": reply}

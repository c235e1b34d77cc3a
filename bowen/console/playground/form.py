"""The playground's form, which becomes one request."""

from collections.abc import Iterator
from typing import Any, get_args

from asgiref.sync import async_to_sync
from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from balancer.core.answer_request import AnswerRequest
from balancer.core.config import ProviderConfig
from balancer.core.context_request import ContextRequest, context_defaults
from balancer.core.field_types import MAX_RESULTS
from balancer.core.request import Mode, Parsed, SearchRequest, is_absent, parse
from balancer.gateway import Gateway
from balancer.routing.writers import model_names
from bowen.console.display import Words
from bowen.console.fields import DayField
from bowen.console.forms import PlainForm, with_default
from bowen.console.playground.errors import SWITCHED_OFF_BY, validate
from bowen.console.running import CLIENT, caller_of, gateway_of
from bowen.console.widgets import Checkboxes
from providers.values import Depth, SafeSearch, TimeRange, Topic

_NOT_OPTIONS = ("query", "providers", "page")  # the buttons under the results give the page


class SearchForm(PlainForm):
    """Collects the playground's fields. The request model validates them, as it does for every interface."""

    query = forms.CharField(label=_("Query"))
    providers = forms.MultipleChoiceField(
        label=_("Providers"),
        required=False,
        widget=Checkboxes(),
        help_text=_("Those to prefer. With none ticked, Bowen chooses."),
    )
    mode = forms.ChoiceField(label=_("Mode"), required=False, choices=with_default(get_args(Mode)))
    scene = forms.ChoiceField(label=_("Scene"), required=False)
    model = forms.ChoiceField(label=_("Model for Answer"), required=False)
    max_results = forms.IntegerField(label=_("Results"), required=False, min_value=1, max_value=MAX_RESULTS)
    page = forms.IntegerField(required=False)
    topic = forms.ChoiceField(label=_("Topic"), required=False, choices=with_default(get_args(Topic)))
    search_depth = forms.ChoiceField(label=_("Depth"), required=False, choices=with_default(get_args(Depth)))
    safe_search = forms.ChoiceField(label=_("Safe search"), required=False, choices=with_default(get_args(SafeSearch)))
    time_range = forms.ChoiceField(label=_("Time range"), required=False, choices=with_default(get_args(TimeRange)))
    start_date = DayField(label=_("From"))
    end_date = DayField(label=_("To"))
    include_domains = forms.CharField(label=_("Only these domains"), required=False)
    exclude_domains = forms.CharField(label=_("Not these domains"), required=False)
    country = forms.CharField(label=_("Country"), required=False, widget=forms.TextInput({"placeholder": "US"}))
    language = forms.CharField(label=_("Language"), required=False, widget=forms.TextInput({"placeholder": "en"}))
    read_top = forms.IntegerField(label=_("Pages to read"), required=False)
    max_chars = forms.IntegerField(label=_("Most characters"), required=False)
    timeout = forms.FloatField(label=_("Deadline in seconds"), required=False)
    queries = forms.CharField(
        label=_("More wordings"),
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 2}),
        help_text=_("For Context: other wordings or sub-questions, one a line. Each is searched too."),
    )
    rerank = forms.BooleanField(label=_("Rerank"), required=False)
    include_answer = forms.BooleanField(label=_("Ask for an answer"), required=False)
    fresh = forms.BooleanField(label=_("Skip the cache"), required=False)
    only = forms.BooleanField(label=_("No other providers"), required=False)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.usable, scenes, self.models = async_to_sync(_on_offer)(gateway_of(request))
        self.fields["providers"].choices = [(name, name) for name in self.usable]  # type: ignore[attr-defined]
        self.fields["scene"].choices = with_default(scenes)  # type: ignore[attr-defined]
        self.fields["model"].choices = with_default(self.models)  # type: ignore[attr-defined]
        if not self.models:
            del self.fields["model"]
        self.action = next((name for name in ("context", "answer") if name in self.data), "search")
        self.reads_pages = self.action in ("context", "answer")
        # No autofocus after a search: it would scroll the page away from the results.
        self.fields["query"].widget.attrs["autofocus"] = not self.is_bound
        self.asked: Parsed[SearchRequest]
        self._defaults = caller_of(request, "").client.defaults

    @property
    def options(self) -> list[forms.BoundField]:
        return [each for each in self if each.name not in _NOT_OPTIONS]

    @property
    def options_in_use(self) -> bool:
        return any(each.errors or each.data for each in self.options)

    def clean(self) -> None:
        given = {
            name: value for name, value in self.cleaned_data.items() if value is not False and not is_absent(value)
        }
        for field, message in self._conflicts(given):
            self.add_error(field, message)
        given |= {field: False for field, switch in SWITCHED_OFF_BY.items() if given.pop(switch, False)}
        kind, defaults = SearchRequest, dict(self._defaults)
        if self.reads_pages:
            kind, defaults = AnswerRequest if self.action == "answer" else ContextRequest, context_defaults(defaults)
        if validate(self, kind, defaults | given):
            self.asked = parse(kind, given, defaults)

    def _conflicts(self, given: dict[str, Any]) -> Iterator[tuple[str, Words]]:
        """Yields (field, message) for each choice that is valid alone but conflicts with another."""
        mode = given.get("mode")
        keyed = [name for name in given.get("providers", ()) if self.usable[name].adapter.role == "vendor"]
        if mode == "free" and keyed:
            yield "providers", _("Mode free uses only keyless engines, and “%s” is not one.") % keyed[0]
        if "queries" in given and not self.reads_pages:
            yield "queries", _("Only Context uses this. Empty it, or press Context.")
        if "model" in given and self.action != "answer":
            yield "model", _("Only Answer uses this. Choose Default, or press Answer.")


async def _on_offer(gateway: Gateway) -> tuple[dict[str, ProviderConfig], list[str], list[str]]:
    """The providers that the playground's client may use, the scenes, and the models."""
    await gateway.catch_up()
    client = gateway.clients.named(CLIENT)
    providers = [pool.config for pool in gateway.pools.nameable_by(client, "search", "answer")]
    providers.sort(key=lambda each: each.adapter.role == "public_engine")
    return {each.name: each for each in providers}, list(gateway.config.scenes), model_names(gateway.pools, client)

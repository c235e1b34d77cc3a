"""The forms that set a comparison up."""

from typing import Any, get_args
from uuid import UUID

from asgiref.sync import async_to_sync
from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminTextareaWidget

from balancer.backoffice import roles
from balancer.backoffice.compare import recent, terms
from balancer.backoffice.compare.questions import (
    MAX_BYTES,
    MAX_QUESTIONS,
    BadQuestions,
    Question,
    decode,
    read_questions,
)
from balancer.core.errors import SearchError
from bowen.console import display
from bowen.console.forms import PlainForm, with_default
from bowen.console.running import CLIENT, gateway_of, read_live
from bowen.console.widgets import Checkboxes
from bowen.demo.simulators import almanac
from providers.values import Depth

_OPTIONS = ("topic", "search_depth")


class CompareForm(PlainForm):
    questions = forms.CharField(
        label=_("Questions"),
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 7}),
        help_text=_("One a line. Or CSV or JSON Lines with a question, and optionally an answer and a url."),
    )
    file = forms.FileField(
        label=_("Or a file"), required=False, allow_empty_file=True, widget=UnfoldAdminFileFieldWidget
    )
    recent = forms.IntegerField(
        label=_("Or this many recent searches"), required=False, min_value=1, max_value=MAX_QUESTIONS
    )
    providers = forms.MultipleChoiceField(label=_("Providers"), widget=Checkboxes())
    topic = forms.ChoiceField(label=_("Topic"), required=False, choices=with_default(terms.TOPICS))
    search_depth = forms.ChoiceField(label=_("Depth"), required=False, choices=with_default(get_args(Depth)))

    def __init__(self, request: HttpRequest) -> None:
        is_sent = request.method == "POST" and "from_playground" not in request.POST
        super().__init__(request.POST if is_sent else None, request.FILES if is_sent else None)
        self._request = request
        async_to_sync(gateway_of(request).catch_up)()
        offered = read_live(request, lambda gateway: terms.on_offer(gateway, gateway.clients.named(CLIENT)))
        self.fields["providers"].choices = [(each.name, each.name) for each in offered]  # type: ignore[attr-defined]
        limits = {"questions": MAX_QUESTIONS, "size": MAX_BYTES // 1000}
        self.fields["file"].help_text = gettext("Up to %(questions)d questions and %(size)d kB.") % limits
        if not roles.may_read_queries(request.user):
            del self.fields["recent"]
        self.initial = {
            "questions": request.POST.get("query", ""),
            "providers": request.POST.getlist("providers") or [each.name for each in terms.usual(offered)],
            **{name: request.POST.get(name, "") for name in _OPTIONS},
        }
        if settings.BOWEN_DEMO and "example" in request.GET:
            self.initial |= {"questions": almanac.as_csv(), "providers": almanac.COMPARED}
        self.terms: terms.Terms
        self.asked: dict[Question, UUID | None] = {}

    def clean(self) -> None:
        given = self.cleaned_data
        if "providers" in given:
            options = {name: given[name] for name in _OPTIONS if given.get(name)}
            try:
                self.terms = settled(self._request, given["providers"], options)
            except SearchError as error:
                self.add_error("providers", error.message)
        sources = [name for name in ("questions", "file", "recent") if given.get(name) or name in self.errors]
        if not sources:
            self.add_error("questions", _("Paste at least one question, or choose a file."))
        elif len(sources) > 1:
            self.add_error(sources[1], _("Give the questions in one way only."))
        elif sources[0] not in self.errors:
            try:
                self.asked = self._read(sources[0], given[sources[0]])
            except BadQuestions as error:
                self.add_error(sources[0], str(error))

    def _read(self, source: str, value: Any) -> dict[Question, UUID | None]:
        if source != "recent":
            return dict.fromkeys(read_questions(decode(value.read(MAX_BYTES + 1)) if source == "file" else value))
        if self.errors:
            return {}
        topic = self.terms.options.get("topic", "general")
        if not (drawn := recent.draw(gateway_of(self._request), self.terms.providers.values(), topic, value)):
            raise BadQuestions(gettext("No recent search may be sent to these providers."))
        return drawn


def settled(request: HttpRequest, names: list[str], options: terms.Options) -> terms.Terms:
    return read_live(request, lambda gateway: terms.settle(gateway, gateway.clients.named(CLIENT), names, options))


class StartForm(PlainForm):
    max_cost = forms.FloatField(
        label=_("Spend at most (US dollars)"),
        min_value=0,
        max_value=100_000,
        help_text=_("It stops before a question that could pass this, and keeps what it has."),
    )

    def __init__(self, request: HttpRequest, max_cost: float, per_question: float) -> None:
        super().__init__(request.POST if request.method == "POST" else None, initial={"max_cost": max_cost})
        self._per_question = per_question

    def clean_max_cost(self) -> float:
        cap: float = self.cleaned_data["max_cost"]
        if cap < self._per_question:
            raise forms.ValidationError(gettext("One question costs up to %s.") % display.money(self._per_question))
        return cap

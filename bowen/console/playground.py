"""Runs a search from the console, or the same one on several providers side by side."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, get_args

import orjson
from asgiref.sync import async_to_sync
from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from balancer.core.attempt import Attempt
from balancer.core.canonical_url import locate
from balancer.core.errors import SearchError
from balancer.core.reply import SearchReply
from balancer.core.request import Mode, SearchRequest, parse
from balancer.gateway import Gateway
from balancer.pipeline import search
from bowen.console.forms import PlainForm, calendar_input, checkboxes
from bowen.console.running import caller_of, gateway_of
from bowen.console.timeline import timeline
from providers.values import Depth, TimeRange, Topic

_ALWAYS_SHOWN = ("query", "providers")
_UNTOUCHED = {"cache": True, "fallback": True, "include_answer": False}  # switches cannot be left empty


def _options(literal: object) -> list[tuple[str, Any]]:
    """The values as the API spells them, so that what works here can be copied into a call."""
    return [("", _("Default")), *((value, value) for value in get_args(literal))]


class SearchForm(PlainForm):
    """It only gathers the fields. The request model judges them, as it does for every interface."""

    query = forms.CharField(label=_("Query"), widget=forms.TextInput({"autofocus": True}))
    providers = forms.MultipleChoiceField(
        label=_("Providers"),
        required=False,
        widget=checkboxes(),
        help_text=_("Those to prefer, or to compare. With none ticked, Bowen chooses, or compares them all."),
    )
    mode = forms.ChoiceField(label=_("Mode"), required=False, choices=_options(Mode))
    scene = forms.ChoiceField(label=_("Scene"), required=False)
    max_results = forms.IntegerField(label=_("Results"), required=False)
    topic = forms.ChoiceField(label=_("Topic"), required=False, choices=_options(Topic))
    search_depth = forms.ChoiceField(label=_("Depth"), required=False, choices=_options(Depth))
    time_range = forms.ChoiceField(label=_("Time range"), required=False, choices=_options(TimeRange))
    start_date = forms.DateField(label=_("From"), required=False, widget=calendar_input())
    end_date = forms.DateField(label=_("To"), required=False, widget=calendar_input())
    include_domains = forms.CharField(label=_("Only these domains"), required=False)
    exclude_domains = forms.CharField(label=_("Not these domains"), required=False)
    country = forms.CharField(label=_("Country"), required=False, widget=forms.TextInput({"placeholder": "US"}))
    language = forms.CharField(label=_("Language"), required=False, widget=forms.TextInput({"placeholder": "en"}))
    read_top = forms.IntegerField(label=_("Pages to read"), required=False)
    max_chars = forms.IntegerField(label=_("Most characters"), required=False)
    timeout = forms.FloatField(label=_("Deadline in seconds"), required=False)
    include_answer = forms.BooleanField(label=_("Ask for an answer"), required=False)
    fresh = forms.BooleanField(label=_("Skip the cache"), required=False)
    only = forms.BooleanField(label=_("No other providers"), required=False)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        gateway = gateway_of(request)
        self.usable, scenes = async_to_sync(_on_offer)(gateway)
        self.fields["providers"].choices = [(name, name) for name in self.usable]  # type: ignore[attr-defined]
        self.fields["scene"].choices = [("", _("Default")), *((name, name) for name in scenes)]  # type: ignore[attr-defined]
        self.comparing = "compare" in self.data
        self.requests: list[SearchRequest] = []
        self._defaults = caller_of(request, "").client.defaults

    @property
    def options(self) -> list[forms.BoundField]:
        return [each for each in self if each.name not in _ALWAYS_SHOWN]

    @property
    def options_in_use(self) -> bool:
        return any(each.errors or each.data for each in self.options)

    def clean(self) -> None:
        if self.errors:
            return
        given = dict(self.cleaned_data)
        given |= {"cache": not given.pop("fresh"), "fallback": not given.pop("only")}
        given = {name: value for name, value in given.items() if value is not _UNTOUCHED.get(name)}
        variants: list[dict[str, Any]] = [{}]
        if self.comparing:
            names = given.get("providers") or self.usable
            if len(names) < 2:
                raise forms.ValidationError({"providers": _("A comparison needs two providers or more.")})
            variants = [{"providers": [name], "fallback": False, "cache": False, "mode": "first"} for name in names]
        try:
            self.requests = [parse(SearchRequest, given | variant, self._defaults) for variant in variants]
        except SearchError as error:
            name = "only" if error.field == "fallback" else error.field
            self.add_error(name if name in self.fields else None, error.message)


@dataclass
class Run:
    request: SearchRequest
    latency_ms: int
    attempts: Sequence[Attempt]
    reply: SearchReply | None = None
    error: str = ""
    pages: list[str] = field(default_factory=list)  # the identity of each result
    finders: list[int] = field(default_factory=list)  # for each result, how many other providers found it
    overlap: list[int | None] = field(default_factory=list)  # with each run of the comparison

    @property
    def cost(self) -> float:
        return sum(each.cost for each in self.attempts)

    @property
    def timeline(self) -> list[dict[str, Any]]:
        return timeline([asdict(each) for each in self.attempts])

    @property
    def results(self) -> list[tuple[Any, int]]:
        return list(zip(self.reply.results, self.finders, strict=True)) if self.reply else []

    @property
    def unique(self) -> int:
        return self.finders.count(0)

    @property
    def json(self) -> str:
        return orjson.dumps(self.reply and self.reply.body(), option=orjson.OPT_INDENT_2).decode()


def playground(request: HttpRequest) -> dict[str, Any]:
    form = SearchForm(request)
    runs = async_to_sync(_run_all)(request, form.requests) if form.is_valid() else []
    finders = Counter(page for run in runs for page in set(run.pages))
    for run in runs:
        run.finders = [finders[page] - 1 for page in run.pages]
        run.overlap = [None if other is run else len(set(run.pages) & set(other.pages)) for other in runs]
    return {"form": form, "runs": runs}


async def _on_offer(gateway: Gateway) -> tuple[list[str], list[str]]:
    await gateway.catch_up()
    pools = sorted(gateway.pools.offering("search", "answer"), key=lambda pool: pool.config.adapter.keyless)
    return [pool.config.name for pool in pools], list(gateway.config.scenes)


async def _run_all(request: HttpRequest, searches: Sequence[SearchRequest]) -> list[Run]:
    gateway, caller, loop = gateway_of(request), caller_of(request, "playground"), asyncio.get_running_loop()

    async def run(asked: SearchRequest) -> Run:
        began = loop.time()
        try:
            reply = await search(gateway, asked, caller)
        except SearchError as error:
            return Run(asked, round((loop.time() - began) * 1000), error.attempts, error=error.message)
        pages = [(locate(result.url) or (result.url,))[-1] for result in reply.results]
        return Run(asked, reply.latency_ms, reply.attempts, reply, pages=pages)

    return await asyncio.gather(*map(run, searches))

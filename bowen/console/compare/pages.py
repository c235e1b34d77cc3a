"""The views of Compare."""

from collections.abc import Callable
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from balancer.backoffice import roles
from balancer.backoffice.compare import priorities, spreadsheet, stored
from balancer.backoffice.history import record_event
from balancer.backoffice.jobs.checks import checks_are_late
from balancer.core import trials
from balancer.core.errors import SearchError
from balancer.models import Comparison
from bowen.console.admins.base import Refusal, require
from bowen.console.compare import shown
from bowen.console.compare.form import CompareForm, StartForm, settled
from bowen.console.running import caller_of
from providers.models import Provider

Status = Comparison.Status
View = Callable[..., HttpResponse]

_PREVIEWED = 5


class ComparePages:
    def __init__(self, page: View) -> None:
        self._page = page

    def urls(self, guarded: Callable[[View], View]) -> list[URLPattern]:
        views: dict[str, tuple[str, View]] = {
            "compare": ("", self.home),
            "comparison": ("<int:pk>/", self.comparison),
            "comparison_question": ("<int:pk>/question/<int:number>/", self.question),
            "comparison_export": ("<int:pk>/export/", self.export),
            "comparison_cancel": ("<int:pk>/cancel/", require_POST(self.cancel)),
            "comparison_order": ("<int:pk>/order/", require_POST(self.use_order)),
            "comparison_delete": ("<int:pk>/delete/", require_POST(self.delete)),
        }
        return [path(f"compare/{route}", guarded(view), name=name) for name, (route, view) in views.items()]

    def home(self, request: HttpRequest) -> HttpResponse:
        may_start = request.user.has_perm(roles.USE_PLAYGROUND)
        require(may_start or (request.method == "GET" and roles.may_read_queries(request.user)))
        form = CompareForm(request) if may_start else None
        if form and form.is_valid():
            made = stored.draft(cast(User, request.user), caller_of(request, trials.COMPARE), form.terms, form.asked)
            for note in form.terms.notes:
                messages.warning(request, note)
            return _redirect(made)
        started = _counted(Comparison.objects.exclude(status=Status.DRAFT)).order_by("-pk")
        readable = [each for each in started if roles.may_read_comparison(request.user, each)]
        reports = list(zip(readable, stored.provider_names(readable), map(shown.status, readable), strict=True))
        return self._page(request, "console/compare/home.html", _("Compare"), form=form, reports=reports)

    def comparison(self, request: HttpRequest, pk: int) -> HttpResponse:
        comparison = _readable(request, pk)
        if comparison.status == Status.DRAFT:
            return self._confirm(request, comparison)
        if request.method == "POST":  # Start was pressed twice
            return _redirect(comparison)
        context = {"status": shown.status(comparison), "may_manage": _may_manage(request, comparison)}
        if comparison.status in Comparison.OPEN:
            unattended = comparison.status == Status.WAITING and checks_are_late()
            return self._own_page(request, "progress", comparison, unattended=unattended, **context)
        may_order = roles.may(request.user, "change", Provider)
        return self._own_page(request, "report", comparison, may_order=may_order, **shown.report(comparison), **context)

    def _confirm(self, request: HttpRequest, comparison: Comparison) -> HttpResponse:
        require(request.user.has_perm(roles.USE_PLAYGROUND) and comparison.author_id == request.user.pk)
        try:
            terms = settled(request, list(stored.provider_names([comparison])[0].values()), comparison.options)
        except SearchError as error:
            raise Refusal(error.message, reverse("admin:compare")) from None
        questions = [stored.pending(row) for row in comparison.questions.all()]
        most = terms.most_cost(len(questions))
        form = StartForm(request, most, terms.per_question)
        if form.is_valid():
            if stored.start(comparison, form.cleaned_data["max_cost"]):
                return _redirect(comparison)
            form.add_error(None, _("Too many comparisons are waiting. Try again when one has run."))
        previewed = len(questions) if comparison.drawn else _PREVIEWED  # nobody has seen drawn ones yet
        return self._own_page(
            request,
            "confirm",
            comparison,
            form=form,
            most=most,
            prices=[
                (name, terms.prices[each], terms.prices[each] * len(questions))
                for each, name in terms.providers.items()
            ],
            preview=questions[:previewed],
            more=len(questions[previewed:]),
            labelled=sum(bool(each.answers or each.url) for each in questions),
        )

    def question(self, request: HttpRequest, pk: int, number: int) -> HttpResponse:
        comparison = _readable(request, pk)
        asked = comparison.questions.filter(scores__isnull=False)
        row, numbers = get_object_or_404(asked, number=number), asked.values_list("number", flat=True)
        around = {
            "previous": numbers.filter(number__lt=number).last(),
            "next": numbers.filter(number__gt=number).first(),
        }
        return self._own_page(request, "question", comparison, **shown.side_by_side(comparison, row), **around)

    def export(self, request: HttpRequest, pk: int) -> HttpResponse:
        comparison = _readable(request, pk)
        record_event("export", comparison, format="csv")
        return spreadsheet.download(comparison)

    def cancel(self, request: HttpRequest, pk: int) -> HttpResponse:
        comparison = _readable(request, pk)
        require(_may_manage(request, comparison))
        stored.cancel(comparison)
        return _redirect(comparison)

    def use_order(self, request: HttpRequest, pk: int) -> HttpResponse:
        comparison = _readable(request, pk)
        require(roles.may(request.user, "change", Provider))
        report = stored.report_on(comparison)
        if report.order and (rows := priorities.use_order([each.id for each in report.providers])):
            messages.success(request, _("Searches use them in this order: %s.") % ", ".join(map(str, rows)))
        else:
            messages.warning(request, _("This report has no order to use."))
        return _redirect(comparison)

    def delete(self, request: HttpRequest, pk: int) -> HttpResponse:
        comparison = _readable(request, pk)
        require(_may_manage(request, comparison))
        comparison.delete()
        return HttpResponseRedirect(reverse("admin:compare"))

    def _own_page(self, request: HttpRequest, name: str, comparison: Comparison, **context: object) -> HttpResponse:
        title = _("Comparison %d") % comparison.pk
        return self._page(request, f"console/compare/{name}.html", title, comparison=comparison, **context)


def _counted(comparisons: QuerySet[Comparison]) -> QuerySet[Comparison]:
    asked = Count("questions", filter=Q(questions__scores__isnull=False))
    return comparisons.annotate(total=Count("questions"), asked=asked)


def _readable(request: HttpRequest, pk: int) -> Comparison:
    require(roles.may_read_queries(request.user) or request.user.has_perm(roles.USE_PLAYGROUND))
    comparison = get_object_or_404(_counted(Comparison.objects.all()), pk=pk)
    require(roles.may_read_comparison(request.user, comparison))
    return comparison


def _may_manage(request: HttpRequest, comparison: Comparison) -> bool:
    return comparison.author_id == request.user.pk or roles.may(request.user, "delete", Comparison)


def _redirect(comparison: Comparison) -> HttpResponse:
    return HttpResponseRedirect(reverse("admin:comparison", args=[comparison.pk]))

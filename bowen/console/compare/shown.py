"""Prepares a comparison's report and questions for their templates."""

import json
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext_lazy as _

from balancer.backoffice.compare import stored
from balancer.backoffice.compare.report import Figures, Report, Score
from balancer.models import ComparedQuestion, Comparison
from bowen.console import display
from bowen.console.display import Tone, Words
from providers.models import Provider

Status = Comparison.Status

_TONES: dict[str, Tone] = {Status.DONE: "good", Status.WAITING: "info", Status.RUNNING: "info", Status.CANCELLED: "off"}
_MEASURES = {"answered": _("Answered"), "url_found": _("URL found"), "evidence_share": _("Evidence (estimate)")}
_STANDINGS: dict[str | None, tuple[Tone, Words]] = {
    "best": ("good", _("Did best")),
    "close": ("good", _("About as good")),
    "unclear": ("off", _("Too few to tell")),
    "worse": ("warn", _("Clearly worse")),
    "failing": ("bad", _("Fails too often")),
}


def status(comparison: Comparison) -> str:
    return display.pill(_TONES.get(comparison.status, "warn"), comparison.get_status_display())


def report(comparison: Comparison) -> dict[str, Any]:
    made = stored.report_on(comparison)
    ids = [each.id for each in made.providers]
    rows = list(comparison.questions.filter(scores__isnull=False).defer("shown"))
    measures = [name for name in _MEASURES if any(getattr(each, name) is not None for each in made.providers)]
    now = Provider.objects.filter(pk__in=ids)
    engines = [row for row in now if row.adapter and row.adapter.role == "public_engine"]
    return {
        "report": made,
        "measure": _MEASURES[made.measure],
        "measures": [_MEASURES[name] for name in measures],
        "figures": [(each, _standing(each), _shares(each, measures, made.measure)) for each in made.providers],
        "chart": _chart(made),
        "order_now": [row.name for row in sorted(now, key=engines.__contains__)],
        "mixes_engines": 0 < len(engines) < len(now),
        "questions": [(row, [_mark(stored.scores_of(row.scores).get(each)) for each in ids]) for row in rows],
        **(side_by_side(comparison, rows[0]) if rows and comparison.questions.count() == 1 else {}),
    }


def side_by_side(comparison: Comparison, row: ComparedQuestion) -> dict[str, Any]:
    names, texts = stored.provider_names([comparison])[0], row.shown.get("replies", {})
    scores = stored.scores_of(row.scores)
    columns = [
        (name, score, _mark(replace(score, evidence_share=None)), texts.get(str(pk)))
        for pk, name in names.items()
        if (score := scores.get(pk))
    ]
    return {"question": row, "columns": columns}


def _whole_percent(share: float | None) -> str:
    return display.NOTHING if share is None else f"{share:.0%}"


def _standing(figures: Figures) -> str:
    return display.pill(*_STANDINGS[figures.standing]) if figures.standing else ""


def _shares(figures: Figures, measures: list[str], decisive: str) -> list[tuple[str, str]]:
    """Each measure's value and, for the one that decides, its interval."""
    interval = "–".join(map(_whole_percent, figures.interval or ()))
    return [(_whole_percent(getattr(figures, name)), interval if name == decisive else "") for name in measures]


def _mark(score: Score | None) -> str:
    """How one provider did on one question, by the best label that the question has."""
    if score is None:
        return display.NOTHING
    if score.outcome != "ok":
        return display.outcome(score.outcome)
    if score.answered is not None:
        return display.pill("good", _("Answered")) if score.answered else display.pill("warn", _("Not answered"))
    if score.url_found is not None:
        return display.pill("good", _("URL found")) if score.url_found else display.pill("warn", _("URL not found"))
    return display.outcome("ok") if score.evidence_share is None else _whole_percent(score.evidence_share)


def _chart(made: Report) -> str:
    points = [
        {"name": each.name, "cost": each.usd_per_search, "quality": getattr(each, made.measure), "range": each.interval}
        for each in made.providers
        if each.interval
    ]
    titles = {"x": str(_("Cost of a search")), "y": str(_MEASURES[made.measure])}
    return json.dumps({"points": points, "titles": titles}) if len(points) > 1 and made.questions > 1 else ""

"""A comparison as a CSV file, with a row for each question and provider."""

from collections.abc import Iterator

from django.http import HttpResponse

from balancer.backoffice.compare import stored
from balancer.backoffice.export import csv_download
from balancer.models import Comparison
from pagetext.characters import one_line

_FIGURES = ("outcome", "answered", "url_found", "evidence_share", "only_here", "latency_ms")


def download(comparison: Comparison) -> HttpResponse:
    return csv_download(f"bowen-comparison-{comparison.pk}.csv", _rows(comparison))


def _rows(comparison: Comparison) -> Iterator[tuple[object, ...]]:
    names = stored.provider_names([comparison])[0]
    yield "number", "question", "answer", "url", "provider", *_FIGURES, "cost_usd", "passage", "urls"
    for row in comparison.questions.filter(scores__isnull=False).iterator(50):
        question = row.number, *map(one_line, (row.text, row.shown.get("answer", ""), row.shown.get("url", "")))
        if not row.scores:
            yield *question, "", "policy" if row.blocked else "invalid_request"
        for provider, score in stored.scores_of(row.scores).items():
            reply = row.shown.get("replies", {}).get(str(provider), {})
            figures = (*(_cell(getattr(score, name)) for name in _FIGURES), f"{score.cost:.6f}")
            texts = reply.get("passage", ""), " ".join(each["url"] for each in reply.get("results", ()))
            yield *question, names[provider], *figures, *map(one_line, texts)


def _cell(value: object) -> object:
    """Yes and no become 1 and 0, which a spreadsheet can average."""
    return round(value, 3) if isinstance(value, int | float) else value

"""A comparison as a CSV file, with a row for each question and provider."""

import io

from defusedcsv import csv
from django.http import HttpResponse

from balancer.backoffice.compare import stored
from balancer.models import Comparison
from pagetext.characters import one_line

_FIGURES = ("outcome", "answered", "url_found", "evidence_share", "only_here", "latency_ms")


def download(comparison: Comparison) -> HttpResponse:
    names, text = stored.provider_names([comparison])[0], io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("number", "question", "answer", "url", "provider", *_FIGURES, "cost_usd", "passage", "urls"))
    for row in comparison.questions.filter(scores__isnull=False).iterator(50):
        question = row.number, *map(one_line, (row.text, row.shown.get("answer", ""), row.shown.get("url", "")))
        if not row.scores:
            writer.writerow((*question, "", "policy" if row.blocked else "invalid_request"))
        for provider, score in stored.scores_of(row.scores).items():
            reply = row.shown.get("replies", {}).get(str(provider), {})
            figures = (*(_cell(getattr(score, name)) for name in _FIGURES), f"{score.cost:.6f}")
            texts = reply.get("passage", ""), " ".join(each["url"] for each in reply.get("results", ()))
            writer.writerow((*question, names[provider], *figures, *map(one_line, texts)))
    headers = {"Content-Disposition": f'attachment; filename="bowen-comparison-{comparison.pk}.csv"'}
    # Without a byte order mark, Excel garbles Chinese.
    return HttpResponse(text.getvalue().encode("utf-8-sig"), content_type="text/csv; charset=utf-8", headers=headers)


def _cell(value: object) -> object:
    """Yes and no become 1 and 0, which a spreadsheet can average."""
    return round(value, 3) if isinstance(value, int | float) else value

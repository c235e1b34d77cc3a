"""A SearXNG instance of the operator's own."""

import re
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from pagetext.dates import published
from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.parsing.complaints import Complaint
from providers.parsing.shapes import amount, read_hits, read_image, text
from providers.query_text import OPERATOR_FILTERS, quote_commands
from providers.values import Endpoint, Found, Hit, Image, Query

# Words that SearXNG treats as commands and removes from a query: !engine, :language and <timeout.
_COMMAND = re.compile(r"(?<!\S)(?:!\S*|:[\w-]+|<\d+)(?!\S)")
_SAFE_SEARCH = {"off": "0", "moderate": "1", "strict": "2"}
_RESOLUTION = re.compile(r"(\d{1,6}) ?[x\u00d7] ?(\d{1,6})")
# Reasons that mean an engine was unreachable for this search. A suspended or blocked engine does not count,
# since it is listed in every reply.
_UNREACHABLE = ("timeout", "HTTP connection error", "network error", "proxy error")


class SearXNG(Adapter):
    kind = "searxng"
    label = "SearXNG"
    needs_key = False
    key_is_optional = True  # user:password, for an instance behind Basic authentication
    notice = "The instance must list json under search.formats, and its limiter must let Bowen through."
    site_operators = True
    filters = OPERATOR_FILTERS | {"topic", "time_range", "language", "safe_search"}
    topics = Adapter.topics | {"images", "academic"}
    max_page = 10

    def credits(self, query: Query) -> float:
        return 0

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        category = "science" if query.topic == "academic" else query.topic
        params = {"q": quote_commands(query.text, _COMMAND), "format": "json", "categories": category}
        if query.page > 1:
            params["pageno"] = str(query.page)
        if query.safe_search:
            params["safesearch"] = _SAFE_SEARCH[query.safe_search]
        if query.time_range:
            params["time_range"] = query.time_range
        if query.language:
            language, _, region = query.language.partition("-")
            region = {"hans": "cn", "hant": "tw"}.get(region, region)
            params["language"] = f"{language}-{region.upper()}" if len(region) == 2 else language
        headers = {"authorization": f"Basic {b64encode(endpoint.key.encode()).decode()}"} if endpoint.key else {}
        return Call("GET", f"{endpoint.base_url}/search", headers, params)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            day = published(row.get("publishedDate"), query.today)
            image = _image(row) if query.topic == "images" else None
            score = amount(row, "score")
            return Hit(text(row.get("title")), row["url"], text(row.get("content")), day, score=score, image=image)

        document = reply.json()
        # Sort by score: after ranking, SearXNG regroups its results for the page's layout.
        hits = sorted(read_hits(document["results"], read), key=lambda hit: -(hit.score or 0))
        if not hits and query.page == 1 and query.topic != "images":
            hits = list(_boxed_hits(document))
            if not hits and (answer := _plain_answer(document)):
                return Found([], answer)
        if hits or not (failures := document.get("unresponsive_engines")):
            return Found(hits)
        if query.page == 1 and any(reason in _UNREACHABLE for _, reason in failures):
            raise ProviderError(Outcome.OUTAGE, "it found nothing, and could not reach some of its engines")
        return Found([], notes=[f"{self.label} found nothing, but some of its engines did not answer."])

    def classify(self, reply: Reply) -> ProviderError | None:
        # The proxy that checks the password answers with a web page, which otherwise says nothing about a key.
        if reply.status != 401 or not reply.headers.get("www-authenticate", "").lower().startswith("basic"):
            return super().classify(reply)
        if self.needs_key:
            return ProviderError(Outcome.INVALID, "HTTP 401: the user or password is wrong; the key is user:password")
        return ProviderError(Outcome.OUTAGE, "HTTP 401: it asks for a password; add a key of user:password")

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if reply.status == 403:
            error.outcome = Outcome.OUTAGE
            error.message = "HTTP 403: JSON output seems to be off; add json to search.formats in settings.yml"


def _boxed_hits(document: Any) -> Iterator[Hit]:
    """The infoboxes and answers that name a page. Wikipedia's engine, for one, gives its article only as an infobox."""
    for box in document.get("infoboxes") or ():
        addresses = [box.get("id"), *(link.get("url") for link in box.get("urls") or ())]
        if url := next((each for each in addresses if text(each).startswith("http")), None):
            yield Hit(text(box.get("infobox")), url, text(box.get("content")))
    for answer in document.get("answers") or ():
        if isinstance(answer, dict) and text(answer.get("url")):
            yield Hit("", answer["url"], text(answer.get("answer")))


def _plain_answer(document: Any) -> str:
    """The answers' text. Older versions list them as strings."""
    answers = (each.get("answer") if isinstance(each, dict) else each for each in document.get("answers") or ())
    return "\n".join(each for each in map(text, answers) if each)


def _image(row: Any) -> Image:
    size = _RESOLUTION.match(text(row.get("resolution")))
    width, height = map(int, size.groups()) if size else (None, None)
    return read_image(_with_scheme(row["img_src"]), _with_scheme(row.get("thumbnail_src")), width, height)


def _with_scheme(address: Any) -> str:
    """Adds `https:` to an address that begins with //, as some of SearXNG's engines return."""
    return f"https:{address}" if text(address).startswith("//") else text(address)

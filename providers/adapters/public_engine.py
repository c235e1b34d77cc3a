"""The base of adapters that read a search engine's public results page."""

from typing import ClassVar

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagetext.html_limits import excess
from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Reply
from providers.parsing.complaints import retry_after
from providers.parsing.markup import one_line
from providers.parsing.relevance import is_related
from providers.parsing.shapes import read_hits
from providers.values import Found, Hit, Query

_COOLING_SECONDS = 600.0
_REFUSALS = frozenset({401, 403, 418, 429, 301, 302, 303, 307, 308})
MAX_RESULTS_PAGE_BYTES = 1024 * 1024  # several times a real page
_MAX_HITS = 50
_MAX_LINK_CHARS = 16_384  # including the engine's redirect URL around the link
_BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


class PublicEngine(Adapter):
    role = "public_engine"
    needs_key = False
    site_operators = True
    max_hits = 10
    notice = "It reads a public results page, which can block this address or change without warning."

    advert_links: ClassVar[tuple[str, ...]]  # how an advert's address ends, before its query
    # CSS selectors
    hit_selector: ClassVar[str]
    nothing_found_selector: ClassVar[str]
    challenge_selector: ClassVar[str]

    def read_hit(self, node: LexborNode, query: Query) -> Hit:
        raise NotImplementedError

    def credits(self, query: Query) -> float:
        return 0

    def classify(self, reply: Reply) -> ProviderError | None:
        if 200 <= reply.status < 300:
            return None
        if reply.status in _REFUSALS or _page(reply).css_first(self.challenge_selector):
            return _blocked(reply)
        # Classify without the body: an engine's error page has no useful message.
        headers = {name: value for name, value in reply.headers.items() if name != "content-type"}
        return super().classify(Reply(reply.status, headers=headers))

    def parse(self, reply: Reply, query: Query) -> Found:
        page = _page(reply)
        nodes = page.css(self.hit_selector)[:_MAX_HITS]
        if not nodes and (reply.status == 202 or page.css_first(self.challenge_selector)):
            raise _blocked(reply)
        if page.css_first(self.nothing_found_selector) and not nodes:
            return Found([])
        if not nodes:
            raise ProviderError(Outcome.OUTAGE, "the page has neither hits nor a notice that there are none")
        hits = read_hits(nodes, lambda node: self.read_hit(node, query))
        hits = [hit for hit in hits if not hit.url.partition("?")[0].endswith(self.advert_links)]
        if not is_related(query.text, hits):
            raise ProviderError(Outcome.UNRELATED, "the hits are not about the query")
        return Found(hits)


def browser_headers(language: str | None) -> dict[str, str]:
    return {"user-agent": _BROWSER, "accept": "text/html", "accept-language": language or "en-US,en;q=0.9"}


def text_of(node: LexborNode | None) -> str:
    return one_line(node.text()) if node else ""


def link_in(node: LexborNode, selector: str) -> tuple[str, str]:
    """The text and the address of the hit's link."""
    link = node.css_first(selector)
    if link is None or not (address := link.attributes.get("href")) or len(address) > _MAX_LINK_CHARS:
        raise LookupError("the hit has no link")
    return text_of(link), address


def _page(reply: Reply) -> LexborHTMLParser:
    html = reply.body[:MAX_RESULTS_PAGE_BYTES].decode("utf-8", "replace")
    if reason := excess(html):
        raise ProviderError(Outcome.OUTAGE, f"the page is too big: {reason}")
    return LexborHTMLParser(html)


def _blocked(reply: Reply) -> ProviderError:
    wait = max(retry_after(reply.headers) or 0, _COOLING_SECONDS)
    return ProviderError(Outcome.BLOCKED, f"HTTP {reply.status}: this address is blocked", retry_after=wait)

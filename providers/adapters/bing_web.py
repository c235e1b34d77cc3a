"""Bing's public results page."""

from base64 import urlsafe_b64decode
from dataclasses import replace
from urllib.parse import parse_qsl, urljoin, urlsplit

from selectolax.lexbor import LexborNode

from pagetext.dates import published
from providers.adapters.public_engine import PublicEngine, browser_headers, link_in, text_of
from providers.exchange import Call, Reply, Send
from providers.hosts import host_of, within
from providers.query_text import OPERATOR_FILTERS
from providers.values import Endpoint, Hit, Query

_HOMES = ("https://www.bing.com/", "https://cn.bing.com/")
_MAX_DATE_CHARS = 20


class BingWeb(PublicEngine):
    kind = "bing_web"
    label = "Bing"
    base_url = "https://www.bing.com"
    max_query_chars = 500
    filters = OPERATOR_FILTERS | {"country", "language", "safe_search"}
    advert_links = ("bing.com/aclick", "bing.com/aclk")
    hit_selector = "#b_results > li.b_algo:not(.b_ad)"
    nothing_found_selector = "li.b_no"
    challenge_selector = "[id*='captcha' i], [class*='captcha' i]"

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        params = {"q": query.text}
        accepted = query.language
        if query.country:
            language = (query.language or "en").partition("-")[0]
            params |= {"mkt": f"{language}-{query.country}"} if query.language else {"cc": query.country}
            accepted = f"{language}-{query.country},{language};q=0.9"  # Bing heeds this more than the parameters
        if query.safe_search:
            params["adlt"] = query.safe_search
        return Call("GET", f"{endpoint.base_url}/search", browser_headers(accepted), params)

    async def fetch(self, call: Call, send: Send) -> Reply:
        """Sends the search, and follows the one redirect by which Bing picks a host for the visitor's location."""
        reply = await send(call)
        location = reply.headers.get("location", "")
        if not (300 <= reply.status < 400 and call.url.startswith(_HOMES) and location.startswith(_HOMES)):
            return reply
        target, asked = urlsplit(location), call.params or {}
        # Keep the redirect's parameters, which may name another market, but restore the query, which it may drop.
        params = {**asked, **dict(parse_qsl(target.query)), "q": asked["q"]}
        return await send(replace(call, url=f"https://{target.netloc}/search", params=params))

    def read_hit(self, node: LexborNode, query: Query) -> Hit:
        title, address = link_in(node, "h2 a")  # the hit's first link is the site's badge
        for icon in node.css(".algoSlug_icon"):
            icon.decompose()
        snippet = text_of(node.css_first(".b_caption p") or node.css_first("p"))
        lead, dot, rest = snippet.partition("·")
        day = published(lead, query.today) if dot and len(lead) <= _MAX_DATE_CHARS else None
        return Hit(title, _unwrap(address), rest.strip() if day else snippet, day)


def _unwrap(address: str) -> str:
    if address.startswith("/"):
        address = urljoin(_HOMES[0], address)
    parts = urlsplit(address)
    if parts.path == "/ck/a" and within(host_of(parts.geturl()), ["bing.com"]):
        encoded = dict(parse_qsl(parts.query))["u"].removeprefix("a1")
        return urlsafe_b64decode(encoded + "=" * (-len(encoded) % 4)).decode()
    return address

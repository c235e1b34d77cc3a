"""DuckDuckGo's page for browsers without JavaScript."""

import re
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborNode

from pagetext.dates import published
from providers.adapters.public_engine import PublicEngine, browser_headers, link_in, text_of
from providers.exchange import Call
from providers.hosts import host_of, within
from providers.query_text import OPERATOR_FILTERS, quote_commands
from providers.values import Endpoint, Hit, Query

# Regions, as country-language. The first match is used, so each language's main country comes early.
_REGIONS = """
    us-en de-de fr-fr es-es it-it nl-nl br-pt cn-zh tw-tzh jp-jp kr-kr ru-ru ar-es at-de au-en be-nl be-fr
    bg-bg ca-en ca-fr ch-de ch-fr cl-es co-es cz-cs dk-da ee-et fi-fi gr-el hk-tzh hr-hr hu-hu id-en ie-en
    il-en in-en lt-lt lv-lv mx-es my-en no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro se-sv sg-en sk-sk
    th-en tr-tr ua-uk uk-en vn-en za-en es-ca is-is sl-sl us-es xa-ar
"""
# DuckDuckGo's `sl` is Slovenia, so Sierra Leone (SL) is given a code that matches no region.
_OWN_COUNTRY_CODES = {"GB": "uk", "SA": "xa", "SI": "sl", "SL": "--"}
_OWN_LANGUAGE_CODES = {"ja": "jp", "ko": "kr", "nb": "no", "zh-tw": "tzh", "zh-hk": "tzh", "zh-hant": "tzh"}
_FILETYPES = frozenset({"pdf", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "html"})
_SAFE_SEARCH = {"strict": "1", "moderate": "-1", "off": "-2"}
# DuckDuckGo answers a !bang, or a leading backslash, with a redirect to another site.
_COMMAND = re.compile(r"(?<!\S)!\S*|^\\\S*")
# The headers that a browser sends with a form. DuckDuckGo's bot detection has been known to check them.
_SUBMITTED_FORM = {
    "sec-fetch-dest": "document",
    "sec-fetch-mode": "navigate",
    "sec-fetch-site": "same-origin",
    "sec-fetch-user": "?1",
}


class DuckDuckGo(PublicEngine):
    kind = "duckduckgo"
    label = "DuckDuckGo"
    base_url = "https://html.duckduckgo.com"
    timeout = 4.5
    max_query_chars = 499
    filters = OPERATOR_FILTERS | {"time_range", "country", "language", "safe_search"}
    advert_links = ("duckduckgo.com/y.js",)
    hit_selector = "div.web-result:not(.result--ad):not(.result--no-result)"
    nothing_found_selector = ".no-results, .result--no-result"
    challenge_selector = "#challenge-form, [class*='anomaly-modal']"

    def obstacles(self, query: Query) -> dict[str, str]:
        obstacles, country = {}, query.country
        if country and not _region(country, None):
            obstacles["country"], country = f"it has no region for {country}", None
        if query.language and not _region(country, query.language):
            obstacles["language"] = f"it has no such region in {query.language}"
        if not _FILETYPES.issuperset(query.filetypes):
            obstacles["filetypes"] = "it knows only PDF, HTML and Office files"
        return obstacles

    def room(self, query: Query) -> int:
        quotes = len(quote_commands(query.text, _COMMAND)) - len(query.text)
        return max(self.max_query_chars - quotes, self.max_query_chars // 2 - 1)

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        url = f"{endpoint.base_url}/html/"
        form = {"q": quote_commands(query.text, _COMMAND), "b": "", "kl": "wt-wt"}
        if query.country or query.language:
            form["kl"] = _region(query.country, query.language)
        if query.time_range:
            form["df"] = query.time_range[0]
        if query.safe_search:
            form["kp"] = _SAFE_SEARCH[query.safe_search]
        return Call("POST", url, browser_headers(query.language) | _SUBMITTED_FORM | {"referer": url}, form=form)

    def read_hit(self, node: LexborNode, query: Query) -> Hit:
        title, address = link_in(node, "a.result__a")
        days = (published(text_of(span), query.today) for span in node.css(".result__extras__url > span"))
        snippet = text_of(node.css_first(".result__snippet"))
        return Hit(title, _unwrap(address), snippet, next(filter(None, days), None))


def _region(country: str | None, language: str | None) -> str:
    country = _OWN_COUNTRY_CODES.get(country or "", country or "").lower()
    subtags = (language or "").split("-")
    language = _OWN_LANGUAGE_CODES.get("-".join(subtags[:2])) or _OWN_LANGUAGE_CODES.get(subtags[0], subtags[0])
    if language == "zh" and country in ("tw", "hk"):
        language = "tzh"
    fitting = (name for name in _REGIONS.split() if country in ("", name[:2]) and language in ("", name[3:]))
    return next(fitting, "")


def _unwrap(address: str) -> str:
    if address.startswith("/"):
        address = urljoin("https://duckduckgo.com", address)
    parts = urlsplit(address)
    if parts.path == "/l/" and within(host_of(parts.geturl()), ["duckduckgo.com"]):
        # Not parse_qs, which would turn a plus sign in the target into a space.
        fields = dict(field.partition("=")[::2] for field in parts.query.split("&"))
        return unquote(fields["uddg"])
    return address

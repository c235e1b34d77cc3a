"""You.com's search API."""

from copy import copy
from typing import Any

from providers.declared.adapter import NO_LIST_PRICE, Declared
from providers.exchange import Reply, Send
from providers.languages import TRADITIONAL_CHINESE
from providers.values import Endpoint, Found, Query

_COUNTRIES = """AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW
    US ZA"""
_LANGUAGES = """AR BG BN CA CS DA DE EL EN EN-GB ES ET EU FI FR GL GU HE HI HR HU IS IT JA KN KO LT LV ML MR MS NB NL PA
    PL PT-BR PT-PT RO RU SK SL SR SV TA TE TH TR UK VI ZH-HANS ZH-HANT"""
_OTHER_TAGS = {"zh": "ZH-HANS", "pt": "PT-BR", "no": "NB"} | dict.fromkeys(TRADITIONAL_CHINESE, "ZH-HANT")


class You(Declared):
    kind = "you"
    label = "You.com"
    base_url = "https://ydc-index.io"
    key_page = "https://you.com/platform"
    notice = NO_LIST_PRICE
    sections = ("web", "news")  # it adds the second list when it judges a query to be about news
    request = {
        "path": "/v1/search",
        "headers": {"X-API-Key": "{key}"},
        "json": {
            "query": "{query}",
            "count": "{max_results}",
            "offset": "{page_index}",
            "freshness": "{first_day}to{last_day}",
            "country": "{country}",
            "language": "{language}",
            "safesearch": "{safe_search}",
            "include_domains": "{include_domains}",  # no exclude_domains: You.com refuses both lists together
        },
        "values": {
            "country": {code: code for code in _COUNTRIES.split()},
            "language": {code.lower(): code for code in _LANGUAGES.split()} | _OTHER_TAGS,
        },
    }
    response = {
        "results": "results.web",
        "title": "title",
        "url": "url",
        "snippet": "snippets || description",
        "published": "page_age",
        "errors": [
            {"status": 200, "when": "metadata && !(results.web || results.news)", "outcome": "empty"},
            {"status": 403, "outcome": "rejected"},
        ],
    }

    async def search(self, query: Query, endpoint: Endpoint, send: Send) -> Found:
        adapter = copy(self)
        if query.topic == "news":
            adapter.sections = ("news", "web")
        return await Declared.search(adapter, query, endpoint, send)

    def document(self, reply: Reply) -> Any:
        """The reply, with both of its lists joined under `results.web`."""
        document = reply.json()
        lists = document["results"]
        if lists.get("news"):
            lists["web"] = [row for name in self.sections for row in lists.get(name) or ()]
        return document

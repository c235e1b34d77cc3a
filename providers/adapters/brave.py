"""Brave's web, news and image search API."""

from typing import Any

from pagetext.dates import published
from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.parsing.complaints import Complaint, seconds
from providers.parsing.dates import closed_range
from providers.parsing.markup import from_html
from providers.parsing.shapes import read_hits, read_image
from providers.query_text import OPERATOR_FILTERS
from providers.values import Endpoint, Found, Hit, Query

# Brave refuses the whole request for a value outside these lists.
_COUNTRIES = """
    AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB GR HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW
    US ZA
"""
_ISO_LANGUAGES = """
    ar bg bn ca cs da de el en en-gb es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb nl pa pl
    pt-br pt-pt ro ru sk sl sr sv ta te th tr uk vi zh-hans zh-hant
"""
_LANGUAGES = {code: code for code in _ISO_LANGUAGES.split()} | {
    "ja": "jp",
    "no": "nb",
    "pt": "pt-pt",
    "zh": "zh-hans",
    "zh-hk": "zh-hant",
    "zh-mo": "zh-hant",
    "zh-tw": "zh-hant",
}
_MAX_HITS_OF_TOPIC = {"news": 50, "images": 200}
_OUTCOME_OF_CODE = {
    "SUBSCRIPTION_TOKEN_INVALID": Outcome.INVALID,
    "QUOTA_LIMITED": Outcome.SPENT,
    "USAGE_LIMIT_EXCEEDED": Outcome.SPENT,
}


class Brave(Adapter):
    kind = "brave"
    label = "Brave"
    base_url = "https://api.search.brave.com"
    key_prefix = "BSA"
    key_page = "https://api-dashboard.search.brave.com/app/keys"
    price = 0.005
    max_query_chars = 400
    max_query_words = 50
    site_operators = True
    filters = OPERATOR_FILTERS | {"topic", "time_range", "start_date", "end_date", "country", "language", "safe_search"}
    topics = Adapter.topics | {"images"}
    max_page = 10

    def last_page(self, query: Query) -> int:
        return 1 if query.topic == "images" else self.max_page

    def most_hits(self, query: Query) -> int:
        return _MAX_HITS_OF_TOPIC.get(query.topic, self.max_hits)

    def obstacles(self, query: Query) -> dict[str, str]:
        obstacles = {}
        if query.topic == "images":
            obstacles = dict.fromkeys(("time_range", "start_date", "end_date"), "it takes no dates for images")
        if query.country and query.country not in _COUNTRIES.split():
            obstacles["country"] = f"{query.country} is not on its list"
        if query.language and not _language(query.language):
            obstacles["language"] = f"{query.language} is not on its list"
        return obstacles

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        params: dict[str, str | int] = {"q": query.text, "count": min(query.max_results, self.most_hits(query))}
        if query.page > 1:
            params["offset"] = query.page - 1  # it counts pages, not hits
        if query.safe_search:
            is_switch = query.topic == "images"  # image search has only strict and off
            params["safesearch"] = "strict" if is_switch and query.safe_search == "moderate" else query.safe_search
        if query.topic == "general":
            params |= {"result_filter": "web", "text_decorations": "false"}
        if query.time_range:
            params["freshness"] = f"p{query.time_range[0]}"
        elif query.start_date or query.end_date:
            params["freshness"] = "{}to{}".format(*closed_range(query))
        if query.country:
            params["country"] = query.country
        if query.language:
            params["search_lang"] = _language(query.language)
        url = f"{endpoint.base_url}/res/v1/{'web' if query.topic == 'general' else query.topic}/search"
        return Call("GET", url, {"x-subscription-token": endpoint.key}, params)

    def parse(self, reply: Reply, query: Query) -> Found:
        def read(row: Any) -> Hit:
            day = published(row.get("page_age"), query.today) or published(row.get("age"), query.today)
            return Hit(from_html(row.get("title")), row["url"], from_html(row.get("description")), day)

        document = reply.json()
        web = document.get("web")
        rows = document.get("results") if web is None else web["results"]
        if rows is None and (document.get("type") in ("search", "news", "images") or "query" in document):
            return Found([])
        return Found(read_hits(rows, _image_hit if query.topic == "images" else read))

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        for code in complaint.codes & _OUTCOME_OF_CODE.keys():
            error.outcome = _OUTCOME_OF_CODE[code]
        if error.retry_after is not None:
            return
        # Each header lists the per-second window, then the monthly one, where a limit of 0 means none.
        this_second, _, this_month = reply.headers.get("x-ratelimit-reset", "").partition(",")
        monthly_limit = reply.headers.get("x-ratelimit-limit", "").partition(",")[2].strip()
        if error.outcome is Outcome.THROTTLED:
            error.retry_after = seconds(this_second)
        elif error.outcome is Outcome.SPENT and monthly_limit != "0":
            error.retry_after = seconds(this_month)


def _image_hit(row: Any) -> Hit:
    full, thumbnail = row["properties"], row.get("thumbnail") or {}
    image = read_image(full["url"], thumbnail.get("src"), full.get("width"), full.get("height"))
    return Hit(from_html(row.get("title")), row["url"], image=image)


def _language(tag: str) -> str:
    subtags = tag.split("-")
    return _LANGUAGES.get("-".join(subtags[:2])) or _LANGUAGES.get(subtags[0], "")

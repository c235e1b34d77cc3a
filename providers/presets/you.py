"""You.com's search API."""

from providers.declared.adapter import NO_LIST_PRICE, Declared

_COUNTRIES = """AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW
    US ZA"""
_LANGUAGES = """AR BG BN CA CS DA DE EL EN EN-GB ES ET EU FI FR GL GU HE HI HR HU IS IT JA KN KO LT LV ML MR MS NB NL PA
    PL PT-BR PT-PT RO RU SK SL SR SV TA TE TH TR UK VI ZH-HANS ZH-HANT"""


class You(Declared):
    kind = "you"
    label = "You.com"
    base_url = "https://ydc-index.io"
    key_page = "https://you.com/platform"
    notice = NO_LIST_PRICE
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
            "language": {code.lower(): code for code in _LANGUAGES.split()} | {"zh": "ZH-HANS", "pt": "PT-BR"},
        },
    }
    response = {
        "results": "results.web",
        "title": "title",
        "url": "url",
        "snippet": "snippets || description",
        "published": "page_age",
        "errors": [
            {"status": 200, "when": "metadata && !(results.web)", "outcome": "empty"},
            {"status": 403, "outcome": "rejected"},
        ],
    }

"""A wiki that runs MediaWiki. Its address is the folder that holds `api.php`."""

import re
from collections.abc import Mapping
from typing import Any

from providers.declared.adapter import Declared
from providers.exchange import Call
from providers.values import Endpoint, Query

_CONTACT = re.compile(r"[ -~]{1,200}")
_BUSY = "['ratelimited', 'maxlag', 'cirrussearch-too-busy-error']"
_BROKEN = "['cirrussearch-backend-error', 'search-text-disabled']"


class MediaWiki(Declared):
    kind = "mediawiki"
    label = "MediaWiki"
    notice = "Its address is the folder that holds api.php, such as https://en.wikipedia.org/w."
    key_is_optional = True
    request = {
        "path": "/api.php",
        "headers": {"Authorization": "Bearer {key}"},
        "params": {
            "action": "query",
            "format": "json",
            "formatversion": "2",
            "generator": "search",
            "gsrsearch": "{query}",
            "gsrwhat": "text",
            "gsrprop": "snippet|timestamp",
            "gsrlimit": "{max_results}",
            "gsroffset": "{offset}",
            "prop": "info",
            "inprop": "url",
        },
        "max_query_chars": 300,
    }
    response = {
        "results": "sort_by(query.pages, &index)",
        "title": "title",
        "url": "fullurl",
        "snippet": "snippet",
        "published": "timestamp",
        "markup": "html",
        "errors": [
            {"when": "batchcomplete && !(query.pages)", "outcome": "empty"},
            {"when": f"contains({_BUSY}, error.code)", "outcome": "throttled"},
            {"when": "error.code == 'readapidenied'", "outcome": "rejected"},
            {"when": "starts_with(error.code, 'mwoauth-invalid-authorization')", "outcome": "rejected"},
            {"when": f"contains({_BROKEN}, error.code)", "outcome": "outage"},
            {"when": "starts_with(error.code, 'internal_api_error')", "outcome": "outage"},
            {"status": 200, "when": "error", "outcome": "refused"},
        ],
    }

    def check_options(self, options: Mapping[str, Any]) -> None:
        super().check_options(options)
        if "contact" in options and not _CONTACT.fullmatch(str(options["contact"] or "")):
            raise ValueError("contact must be an email address or a URL, in at most 200 ASCII characters.")

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        call = super().build(query, endpoint)
        if contact := endpoint.options.get("contact"):  # Wikimedia may block a client that names none
            call.headers = {"user-agent": f"Bowen ({contact})"} | call.headers
        return call

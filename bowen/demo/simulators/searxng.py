"""A simulated SearXNG instance."""

import re
from base64 import b64encode
from dataclasses import replace
from html import escape

from bowen.demo.simulators.messages import SeenCall, SimReply, SimRequest, html_reply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, KeylessSimulator, require, require_choice, require_pattern

_A_PAGE = 20
# SearXNG's in-query commands for language (`:en`) and timeout (`<3`), which it removes from the search text.
_COMMAND = re.compile(r"(?<!\S)(?::[a-z]{2,3}|<\d+)(?!\S)")


class SearXNGSimulator(KeylessSimulator):
    kind = "searxng"
    method = "GET"
    login = ""  # if set, as user:password, a proxy in front of it asks for Basic authentication

    async def respond(self, request: SimRequest) -> SimReply:
        if self.login and request.headers.get("authorization") != f"Basic {b64encode(self.login.encode()).decode()}":
            page = html_reply("<h1>401 Authorization Required</h1>", 401)
            return replace(page, headers={**page.headers, "www-authenticate": 'Basic realm="search"'})
        return await super().respond(request)

    def read(self, call: SeenCall) -> SimQuery:
        require(call.params.get("format") == "json", "Only the json format is simulated.")
        require_choice(call.params, "time_range", ("day", "week", "month", "year"))
        require_pattern(call.params, "language", "all|auto|[a-z]{2,3}(-[A-Z]{2})?")
        require_pattern(call.params, "pageno", "[1-9][0-9]*")
        require_pattern(call.params, "safesearch", "[012]")
        category, skipped = call.params.get("categories", "general"), (int(call.params.get("pageno", 1)) - 1) * _A_PAGE
        topic = "academic" if category == "science" else category
        return SimQuery(_COMMAND.sub("", call.query), _A_PAGE, topic=topic, skipped=skipped).with_operators()

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        results = []
        for position, page in enumerate(pages, 1):
            result = {"url": page.url, "title": page.title, "content": page.snippet, "engines": ["simulated"]}
            day = f"{page.date}T00:00:00" if asked.topic in ("news", "academic") else None
            if asked.topic == "images":
                size = f"{page.width} x {page.height}"
                result |= {"img_src": page.picture, "thumbnail_src": page.thumbnail, "resolution": size}
            results.append({**result, "score": 1 / position, "publishedDate": day})
        document = {"query": call.query, "results": results, "answers": [], "infoboxes": [], "unresponsive_engines": []}
        if pages and "infobox" in asked.text.split():  # as when only Wikipedia's engine answers
            box = {"infobox": pages[0].title, "id": pages[0].url, "content": pages[0].snippet}
            document |= {"results": [], "infoboxes": [box], "unresponsive_engines": [["simulated", "timeout"]]}
        return json_reply(document)

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        if status == 403:
            return html_reply(f"<h1>{escape(message)}</h1>", status)
        return json_reply({"error": message}, status)

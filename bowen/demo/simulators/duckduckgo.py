"""A simulated DuckDuckGo results page."""

from html import escape
from urllib.parse import quote

from bowen.demo.simulators.messages import SeenCall, SimReply, html_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import KeylessSimulator, require, require_pattern

_ADVERT = (
    '<div class="result result--ad"><h2><a class="result__a" '
    'href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad%3D1">'
    "Simulated advert</a></h2></div>"
)
_NOTHING = '<div class="result web-result result--no-result"><div class="no-results">No results.</div></div>'


class DuckDuckGoSimulator(KeylessSimulator):
    kind = "duckduckgo"
    search_paths = ("/html/", "/html")

    def read(self, call: SeenCall) -> SimQuery:
        require(len(call.query) <= 499, "The query is too long.")
        require(not any(word.startswith("!") for word in call.query.split()), "A bang leads to another site.")
        require(not call.query.startswith("\\"), "A backslash leads to the first result's site.")
        require_pattern(call.form, "df", "[dwmy]?")
        require_pattern(call.form, "kl", "[a-z]{2}-[a-z]{2,3}")
        require_pattern(call.form, "kp", "1|-1|-2")
        return SimQuery(call.query).with_operators()

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        hits = "".join(
            '<div class="result results_links web-result"><h2 class="result__title"><a class="result__a" '
            f'href="//duckduckgo.com/l/?uddg={quote(page.url, safe="")}&amp;rut=0">'
            f"{escape(page.title)}</a></h2>"
            f'<div class="result__extras__url"><span>&nbsp; {page.date}T00:00:00.0000000</span></div>'
            f'<a class="result__snippet">{escape(page.snippet)}</a></div>'
            for page in pages
        )
        return html_reply(f'<div id="links">{_ADVERT + hits if hits else _NOTHING}</div>')

    def render_block(self) -> SimReply:
        return html_reply('<form id="challenge-form"><div class="anomaly-modal__title">Human?</div></form>', 202)

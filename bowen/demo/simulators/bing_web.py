"""A simulated Bing results page."""

from base64 import urlsafe_b64encode
from html import escape

from bowen.demo.simulators.messages import SeenCall, SimReply, html_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import KeylessSimulator, require_pattern

_ADVERT = '<li class="b_ad"><h2><a href="https://www.bing.com/aclick?ld=1">Simulated advert</a></h2></li>'
_NOTHING = '<li class="b_no">There are no results.</li>'


class BingWebSimulator(KeylessSimulator):
    kind = "bing_web"
    method = "GET"

    def read(self, call: SeenCall) -> SimQuery:
        require_pattern(call.params, "mkt", "[a-z]{2,3}-[A-Z]{2}")
        require_pattern(call.params, "adlt", "off|moderate|strict")
        return SimQuery(call.query).with_operators()

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        hits = "".join(
            '<li class="b_algo"><a class="tilk" href="https://badge.example/">Badge</a>'
            f'<h2><a href="{_wrap(page.url)}">{escape(page.title)}</a></h2><div class="b_caption"><p>'
            f'<span class="news_dt">{page.written_date}</span>&nbsp;· {escape(page.snippet)}</p></div></li>'
            for page in pages
        )
        return html_reply(f'<ol id="b_results">{_ADVERT + hits if hits else _NOTHING}</ol>')

    def render_block(self) -> SimReply:
        return html_reply('<div class="captcha_header">Solve this to go on.</div>')


def _wrap(url: str) -> str:
    encoded = urlsafe_b64encode(url.encode()).decode().rstrip("=")
    return f"https://www.bing.com/ck/a?!&amp;&amp;p=0&amp;u=a1{encoded}&amp;ntb=1"

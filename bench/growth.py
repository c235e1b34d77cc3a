"""How the cost of parsing grows: CPU time on an input near its limit, over that on a tenth of it.

Linear work gives about 10x. Each row is the worst of several inputs. The collector is off and the heap warm, so it
shows the algorithm and not the allocator.
"""

import gc
import io
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import cache, partial
from typing import Any, NamedTuple

from balancer.core.canonical_url import locate
from balancer.core.errors import SearchError
from balancer.core.policy import Policy, PolicyTerm
from balancer.core.reading_request import ExtractRequest
from balancer.core.request import SearchRequest, parse
from balancer.policy.own_secrets import OwnSecrets
from balancer.policy.screen import Screen, redacted
from balancer.policy.terms import Pattern, Phrase
from balancer.results.clean import clean
from balancer.results.filters import Filters
from bench.report import Row, show
from mcpapi.mcp.framing import MAX_FRAME_BYTES, read_frames
from pagetext.formats.parse import parse_page
from pagetext.pages import MAX_PAGE_CHARS, Fetched, PageError
from pagetext.ranking.candidates import shortlist
from pagetext.ranking.sharing import share
from pagetext.ranking.terms import parse as parse_query
from providers.adapters.public_engine import MAX_RESULTS_PAGE_BYTES
from providers.direct.body import MAX_PAGE_BYTES
from providers.errors import ProviderError
from providers.exchange import Reply
from providers.http.transport import MAX_REPLY_BYTES
from providers.keys import split_keys
from providers.parsing.markup import from_html, from_markdown
from providers.registry import ADAPTERS
from providers.relay.text import extract_answer, parse_items, render
from providers.values import Query

MAX_GROWTH = 15
_BODY_BYTES = 1024 * 1024
_QUERY = Query("kiln glaze", date(2026, 3, 20))
_PROSE = "The kiln is fired slowly, so that the glaze melts and the clay does not crack. "
_MIN_SECONDS = 0.02  # shorter work is repeated, or the clock's own grain would show

Shape = Callable[[int], Any]  # makes an input of about that many bytes


class Subject(NamedTuple):
    name: str
    limit: int
    work: Callable[[Any], object]
    shapes: Mapping[str, Shape]


def _of(unit: str, before: str = "", after: str = "") -> Shape:
    return lambda size: before + unit * (size // len(unit.encode())) + after


def _numbered(unit: str, before: str = "", after: str = "") -> Shape:
    return lambda size: before + "".join(unit % n for n in range(size // len((unit % size).encode()))) + after


def _field(name: str, shape: Shape) -> Shape:
    return lambda size: {name: shape(size)}


def _reply(kind: str, text: str) -> None:
    adapter = ADAPTERS[kind]
    clean(adapter.parse(Reply(200, text.encode()), _QUERY).hits, Filters(_QUERY))


def _request(fields: Mapping[str, Any]) -> None:
    parse(ExtractRequest if "urls" in fields else SearchRequest, fields)


def _keys(text: str) -> None:
    with suppress(ValueError):
        split_keys(text)


@cache
def _strict_screen() -> Screen:
    matchers = (Phrase("falcon"), Pattern("z*y|z"))
    policy = Policy("redact", "redact", tuple(PolicyTerm("a term", "redact", each) for each in matchers))
    return Screen([policy], OwnSecrets(["a" * 31 + "b"], {"a token's hash"}))


def _screen(text: str) -> None:
    redacted(text, _strict_screen().find(text))


def _cut(text: str) -> None:
    share([text], [0], shortlist([text], [""], [parse_query(_QUERY.text, [text])], 1000, 8000), 2000)


def _relay(text: str) -> None:
    render(parse_items(text), extract_answer(text))


_HIT = '<div class="web-result"><a class="result__a" href="https://clay.example/%d">Kiln glaze</a></div>'
_ROW = '{"url": "https://clay.example/%d", "content": "' + _PROSE * 9 + '"},'
_ANSWER = ('{"choices": [{"message": {"content": "', '"}}]}')
_DELTA = 'data: {"id": "' + "0" * 120 + '", "choices": [{"delta": {"content": "The glaze "}}]}\n\n'
_ITEM = "1. **Kilns**\n   URL: https://clay.example/\n"

SUBJECTS = (
    Subject("Stdio frames", MAX_FRAME_BYTES, lambda text: list(read_frames(io.BytesIO(text.encode()))), {
        "many lines": _of('{"jsonrpc": "2.0", "method": "ping", "id": 1}\n'),
        "many counted frames": _of("Content-Length: 2\r\n\r\n{}"),
        "one huge line": _of("x"),
        "spaces in a header": _of(" ", "Content-Length", "x"),
    }),
    Subject("Request validation", _BODY_BYTES, _request, {
        "a huge query": _field("query", _of("kiln  ")),
        "many domains": _field("include_domains", _of("a.example,")),
        "unknown fields": lambda size: {"query": "kiln"} | {f"field{n:06}": 1 for n in range(size // 16)},
        "a host of combining marks": _field("include_domains", _of("\u0301\u0316", "a")),
        "many foreign hosts": _field("include_domains", _of("潮" * 60 + ".example,")),
        "spaces among URLs": _field("urls", _of(" ", "https://clay.example/", "x")),
        "a host of many labels": _field("urls", _of("a.")),
    }),
    Subject("The policy's screen", _BODY_BYTES, _screen, {
        "prose": _of(_PROSE),
        "one huge word": _of("a"),
        "repeated prefixes": _of("sk-eyJ_AKIAghp_SG.tvly-xoxb-"),
        "placeholders": _of("sk-your-key-"),
        "many keys": _numbered("ghp_%d" + "aB3" * 12 + " "),
        "unfinished private keys": _of("-----BEGIN RSA PRIVATE KEY-----" + "a" * 23),
        "unfinished passwords": _of("://a:", "@"),
        "at signs": _of("a.a@"),
        "digits": _of("4242 "),
        "escapes": _of("%41", "", " falcon"),
        "wide letters": _of("ｆａｌｃｏｎ　"),
        "combining marks": _of("\u0315\u0300", "a"),
        "gaps in a term": _of(" ", "falcon f"),
        "a pattern that reads to the end": _of("z"),
    }),
    Subject("Key lists", _BODY_BYTES, _keys, {
        "many keys": _numbered("tvly-%024d\n"),
        "spaces after a name": _of(" ", "API_KEY", "x"),
        "brackets": _of("["),
        "one huge word": _of("A"),
        "combining marks": _of("\u0315\u0300", "a"),
    }),
    Subject("URL identity", 4000, locate, {
        "many parameters": _numbered("p%d=1&", "https://clay.example/?"),
        "escapes": _of("%2", "https://clay.example/"),
        "an unclosed host": _of("a", "https://", "["),
        "a foreign host": lambda size: "https://" + "".join(map(chr, range(0x4E00, 0x4E00 + size))),
    }),
    Subject("Provider JSON replies", MAX_REPLY_BYTES, partial(_reply, "tavily"), {
        "many hits": _numbered(_ROW, '{"results": [', "0]}"),
        "one huge title": _of("a  ", '{"results": [{"url": "https://clay.example/", "title": "', '"}]}'),
        "deep nesting": _of("["),
    }),
    Subject("Gateway streams and answers", MAX_REPLY_BYTES, partial(_reply, "llm"), {
        "many events": _of(_DELTA, after="data: [DONE]\n\n"),
        "events that never close": _of('data: {"choices": [{"delta": "' + _PROSE * 3 + '"}\n'),
        "unclosed links": _of("[a](https://clay.example/" + "a" * 40, *_ANSWER),
        "unclosed thinking": _of("<think>", *_ANSWER),
    }),
    Subject("The relay's text", MAX_REPLY_BYTES, _relay, {
        "many results": _of(f"{_ITEM}   {_PROSE * 4}\n"),
        "blank lines": _of("\n", f"{_ITEM}a", "b"),
        "stars and spaces": _of("** ", "1. **"),
        "spaces in an answer": _of(" ", "## AI 总结\n1. ", "x"),
    }),
    Subject("Result pages", MAX_RESULTS_PAGE_BYTES, partial(_reply, "duckduckgo"), {
        "many hits": _numbered(_HIT),
        "deep nesting": _of("<div>"),
        "unclosed hits": _numbered(_HIT.removesuffix("</div>")),
        "many attributes": _numbered("a%d ", "<div ", ">"),
    }),
    Subject("Markup", MAX_PAGE_BYTES, lambda text: from_html(from_markdown(text)), {
        "Markdown": _of(f"## Kilns\n**Hot** [cones](https://clay.example/) &amp; <b>glaze</b>. {_PROSE * 4}\n"),
        "brackets": _of("[", "]("),
        "unclosed links": _of("[a](/" + "a" * 60),
        "unclosed tags": _of("<a " + "a" * 20),
    }),
    Subject("Passages", MAX_PAGE_CHARS, _cut, {
        "prose": _of(_PROSE),
        "one huge word": _of("a"),
        "spaces": _of(" ", "a", "b"),
        "blank lines": _of("\n", "a", "b"),
        "combining marks": _of("\u0315\u0300", "a"),
    }),
    Subject("Page extraction", MAX_PAGE_BYTES, lambda text: parse_page(_page(text), "markdown"), {
        "an article": _of(f"<p>{_PROSE * 30}</p>", "<article>"),
        "deep nesting": _of("<div>"),
        "unclosed links": _of(f'<a href="/a">{_PROSE * 30}'),
        "many attributes": _numbered("a%d ", "<div ", ">text"),
        "spaces": _of("&nbsp;", "<p>a", "b"),
        "a link of combining marks": _of("\u0315\u0300", f'<article><p>{_PROSE * 9}<a href="//a', '">a'),
        "its own address in combining marks": _of(
            "\u0315\u0300", '<meta property="og:url" content="https://a', f'"><article><p>{_PROSE * 9}'
        ),
        "unclosed formulas": _of("\\(", f"<article><p>{_PROSE * 9}"),
    }),
)  # fmt: skip


def run() -> Iterator[Row]:
    _held = _warm_heap()
    for subject in SUBJECTS:
        results = {name: growth(subject, shape) for name, shape in subject.shapes.items()}
        worst = max(results, key=lambda name: results[name][0])
        ratio, slowest = results[worst][0], max(seconds for _, seconds in results.values())
        yield Row(
            f"{subject.name}, {round(subject.limit / 1024):,} KiB",
            f"{ratio:.1f}x ({worst}); {slowest * 1000:,.1f} ms at most",
            f"about 10x; {MAX_GROWTH}x at most",
            ratio <= MAX_GROWTH,
        )


def growth(subject: Subject, shape: Shape) -> tuple[float, float]:
    """The ratio, and the seconds at the limit. A high ratio may be noise, so it is the best of up to six runs."""
    # Ten copies of the tenth, or it alone would stay in the processor's cache.
    tenths, whole = [shape(subject.limit // 10 - 20) for _ in range(10)], shape(subject.limit - 200)
    small = large = math.inf
    for _ in range(6):
        small = min(small, _seconds(subject.work, tenths))
        large = min(large, _seconds(subject.work, [whole]))
        if large <= 13 * small:
            break
    return large / small, large


def _warm_heap() -> object:
    """Keeps freed memory in the process while the result is held, or only large inputs would pay for fresh pages."""
    bytes(30 * 1024 * 1024)  # once it has freed a block, malloc reuses blocks up to that size
    return [bytes(400) for _ in range(200_000)][::1000]


def _seconds(work: Callable[[Any], object], inputs: list[Any]) -> float:
    gc.disable()  # as timeit does: a collection costs by the size of the whole heap
    try:
        start, runs = time.process_time(), 0
        while (spent := time.process_time() - start) < _MIN_SECONDS:
            runs += len(inputs)
            for given in inputs:
                with suppress(ProviderError, PageError, SearchError):  # a refusal must be cheap too
                    work(given)
    finally:
        gc.enable()
    return spent / runs


def _page(text: str) -> Fetched:
    return Fetched("https://clay.example/", "text/html", "utf-8", text.encode())


if __name__ == "__main__":
    raise SystemExit(not show("Ten times the input", run()))

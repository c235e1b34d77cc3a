"""The bounds that a caller can meet. Where the code has a constant for one, the number comes from it."""

from twisted.web.http import HTTPChannel

from balancer import batch, gateway
from balancer.audit import refusals
from balancer.backoffice.compare import questions, terms
from balancer.backoffice.compare import stored as comparisons
from balancer.cache.section import LARGE_ENTRY_BYTES
from balancer.core import field_types, log_writer, reading_request, request
from balancer.crawls import rows as crawls
from balancer.crawls import store as crawl_store
from balancer.limits import concurrency
from balancer.ranking.local.reranker import MODEL_WORKER
from balancer.recordings import limits as recordings
from balancer.stages import read_pages
from balancer.upstream import read_operation, write_operation
from bowen import application
from bowen.serving import connections, sockets
from fairshare import request_queue
from manual.markup import table
from mcpapi import asgi
from mcpapi.compat.facades import firecrawl_sites
from mcpapi.entry import bodies
from mcpapi.mcp import sse
from pagetext import html_limits, pages
from pagetext.formats import feed, office, pdf, sitemap
from pagetext.formats.html import page
from pagetext.workers import TEXT_WORKERS, WorkerPool
from providers.direct import body, capacity, crawler, extract, fetch, robots, sitemaps
from providers.direct.browser import proxy, render, tab
from providers.http import transport

_NAMED = "400, naming the field"
_FAILS = "The page fails, with the limit's name"
_REFUSED = "Refused"


def _size(count: int) -> str:
    unit, name = next(each for each in ((2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB")) if count >= each[0])
    return f"{count / unit:g} {name}"


def _queue(pool: WorkerPool) -> str:
    return f"{pool.max_queued_jobs:,}, or {_size(pool.max_queued_bytes)}, shared"


def _table(*rows: tuple[str, str, str]) -> str:
    return table(("What", "Bound", "Past it"), rows)


def of_a_call() -> str:
    return _table(
        ("A request body, or a stdio frame", _size(asgi.MAX_BODY_BYTES), "413 `body_too_large`, or a JSON-RPC error"),
        ("A request's address and headers", _size(HTTPChannel.totalHeadersSize), "400 `invalid_request`"),
        ("The time for a whole request to arrive", "`server.read_timeout`", "408 `request_timeout`"),
        ("Fields in a request", f"{request.MAX_FIELDS}", "400"),
        ("A query", f"{field_types.MAX_QUERY_CHARS:,} characters", _NAMED),
        ("Domains in a filter", f"{field_types.MAX_DOMAINS}", _NAMED),
        ("Searches in a batch", f"{batch.MAX_SEARCHES}", _NAMED),
        ("URLs in one `extract`", f"{reading_request.MAX_URLS}", _NAMED),
        ("Pages in one crawl", f"{reading_request.MAX_PAGES}", _NAMED),
        (
            "`include_paths`, `exclude_paths`",
            f"{reading_request.MAX_PATTERNS} patterns each, of {reading_request.MAX_PATTERN_CHARS} characters",
            _NAMED,
        ),
        ("A provider's reply, unpacked", _size(transport.MAX_REPLY_BYTES), "That attempt fails; the search moves on"),
        ("A model's answer", f"{write_operation.MAX_ANSWER_CHARS:,} characters", "That attempt fails"),
        (
            "The text of one `extract`",
            f"{extract.MAX_CALL_CHARS:,} characters",
            f"Further pages are cut at {extract.CHARS_ALWAYS_KEPT:,} characters, with a note and `partial`",
        ),
        ("The text of one crawl", f"{crawler.MAX_CHARS:,} characters", "It stops, with a note and `partial`"),
        (
            "The sitemaps of one crawl or map",
            f"{sitemaps.MAX_FILES} requests; {sitemaps.MAX_SECONDS:g} s, or half of the time left",
            "The call goes on with what they gave, a note and `partial`",
        ),
    )


def of_a_page() -> str:
    document = _size(body.MAX_DOCUMENT_BYTES)
    return _table(
        (
            "A page, unpacked",
            f"{_size(body.MAX_PAGE_BYTES)}; {page.MAX_TAGS:,} tags, nested {html_limits.MAX_DEPTH:,} deep, "
            f"with {html_limits.MAX_ATTRIBUTES} attributes each",
            _FAILS,
        ),
        ("A PDF", f"{document}; {pdf.MAX_PDF_PAGES:,} pages", _FAILS),
        (
            "An office file or EPUB",
            f"{document}; unpacked, {_size(office.MAX_UNPACKED_BYTES)} and {office.MAX_PARTS:,} parts",
            _FAILS,
        ),
        ("The XML of one sheet, slide or chapter", f"{_size(office.MAX_XML_BYTES)}, about 250,000 cells", _FAILS),
        ("A feed", _size(feed.MAX_FEED_BYTES), _FAILS),
        ("A page's redirects", f"{fetch.MAX_REDIRECTS}", "The page fails"),
        ("A page's text", f"{pages.MAX_PAGE_CHARS:,} characters", "Cut, with a note"),
        ("The same, for `read_top`", f"{read_pages.MAX_PAGE_CHARS:,} characters", "Its best passages; `truncated`"),
        ("A PDF's pages with headings and tables", f"{pdf.MAX_LAYOUT_PAGES}", "The rest are plain text, with a note"),
        (
            "An office file whose merged cells are repeated",
            f"{office.MAX_CHARS_FOR_SPANS:,} characters",
            "A value is on its first row alone",
        ),
        ("A link in a page", f"{pages.MAX_URL_CHARS:,} characters", "Only its text is kept"),
        (
            "A sitemap or `llms.txt`",
            f"As a page; {_size(sitemap.MAX_UNPACKED_BYTES)} once a `.gz` file is unpacked; "
            f"{sitemap.MAX_ENTRIES:,} addresses, of which {sitemap.MAX_LINKS_KEPT:,} are kept",
            "It is left out, or its rest is, with a note and `partial`",
        ),
        (
            "robots.txt",
            f"{_size(robots.MAX_BYTES)}; {robots.SECONDS_TO_FETCH:g} s",
            "The rest is ignored; the site is not crawled",
        ),
        (
            "The time for a page",
            f"{read_operation.SHARE_FOR_PAGES:.0%} of the provider's `timeout` or of the call's; "
            f"in a crawl, {crawler.PAGE_SECONDS:g} s",
            "The page fails, and says whether the site was slow or Bowen was busy. A PDF gives the pages that were "
            "read, perhaps as plain text, with a note.",
        ),
        (
            "A page in the browser",
            f"{render.MAX_SECONDS:g} s; {proxy.MAX_CONNECTIONS} connections, {proxy.MAX_OPEN_CONNECTIONS} at once; "
            f"{_size(proxy.MAX_BYTES)} of traffic; {_size(tab.MAX_HTML_BYTES)} of HTML",
            "It gives what it shows by then, with a note, or fails",
        ),
    )


def of_a_process() -> str:
    return _table(
        (
            "Connections",
            f"{sockets.MAX_CONNECTIONS:,}, or three quarters of `ulimit -n`; "
            f"{sockets.MAX_CONNECTIONS_ON_WINDOWS} on Windows",
            "The one that has waited longest for a request is closed",
        ),
        ("Requests waiting to start", f"{request_queue.MAX_WAITING:,}, shared", _REFUSED),
        (
            f"Bodies over {_size(asgi.SMALL_BODY_BYTES)}, until their calls end",
            f"{_size(bodies.MAX_CLIENT_BYTES)}, shared",
            _REFUSED,
        ),
        ("The same, with no token in the headers", f"{_size(bodies.MAX_STRANGER_BYTES)}, shared by address", _REFUSED),
        ("Searches in flight", f"{concurrency.MAX_SEARCHES:,}, shared", _REFUSED),
        ("`extract`, `crawl` and `map` calls in flight", f"{concurrency.MAX_READINGS:,}, shared", _REFUSED),
        ("Polls of crawl jobs in flight", f"{crawl_store.MAX_POLLS}, shared", _REFUSED),
        ("SSE streams", f"{sse.MAX_STREAMS:,}, shared", "Refused; the 429 is `too_many_streams`"),
        (
            f"Unanswered SSE requests, each counted as its size plus {_size(sse.BYTES_A_REQUEST)}",
            f"{_size(sse.MAX_UNANSWERED_BYTES)}, shared",
            "The POST is refused. One relayed from another node is dropped.",
        ),
        ("Replies not yet read", _size(connections.MAX_UNSENT_BYTES), "The connection that stalled first is closed"),
        ("Admin and management requests", f"{application.MAX_VIEWS_ADMITTED}, shared", _REFUSED),
        ("Those that run at once", f"{application.MAX_VIEWS_RUNNING}", "They wait"),
        ("Pages asked for and not yet read", f"{capacity.MAX_PAGES_ADMITTED:,}, shared", _REFUSED),
        (
            "Pages being fetched or parsed",
            f"{capacity.MAX_PAGES_OPEN}, with {_size(capacity.SMALL_BODY_BYTES)} each; "
            f"{_size(capacity.MAX_MEDIUM_BYTES)} more for bodies up to {_size(capacity.MEDIUM_BODY_BYTES)}, "
            f"{_size(capacity.MAX_LARGE_BYTES)} for those up to {_size(capacity.LARGE_BODY_BYTES)}, and "
            f"{_size(capacity.MAX_HUGE_BYTES)} for larger ones; all shared",
            "Pages wait, so bodies are fetched only as fast as they are parsed",
        ),
        ("A client's pages that wait for that memory", f"{capacity.MAX_PAGES_STALLED}", "Its others wait to connect"),
        ("Text that reading calls hold", f"{_size(capacity.MAX_TEXT_BYTES)}, shared", "As for the text of one call"),
        ("Jobs waiting for a reading worker", _queue(TEXT_WORKERS), "The page fails, or the call is refused"),
        (
            "A reading worker's memory, on Linux",
            _size(TEXT_WORKERS.memory_bytes or 0),
            "The worker is killed, and the page fails",
        ),
        ("Browsers, with one page each", f"{render.PAGES_AT_ONCE}", "Pages wait; the client with the fewest goes next"),
        ("A browser's memory", _size(render.MAX_MEMORY_BYTES), "The browser is ended, and the page fails"),
        ("Jobs waiting for the local ranking model", _queue(MODEL_WORKER), "Ranking goes on by words alone"),
        (
            "The cache, in memory and again in Redis",
            "`cache.max_megabytes`, half for searches and half for pages; in memory, also `cache.max_items` of each",
            "Memory drops the least recently used, and Redis the oldest. "
            f"Entries over {_size(LARGE_ENTRY_BYTES)} share a quarter of their half, and no larger entry is kept.",
        ),
        (
            "A client's refused calls with an audit row each",
            f"{refusals.ROWS_A_MINUTE} a minute, or {refusals.CHARS_A_MINUTE:,} characters of queries and options",
            f"They are counted. Every {gateway.SUMMARIZE_REFUSALS_EVERY:g} s, one row and no log line stands for them.",
        ),
        (
            "Log lines not yet written",
            f"{log_writer.MAX_LINES:,}, or {_size(log_writer.MAX_BYTES)}",
            "Dropped and counted; searches go on",
        ),
    )


def of_stored_data() -> str:
    times = crawls.CLIENTS_AT_THEIR_LIMIT
    return _table(
        (
            "One crawl job",
            f"{firecrawl_sites.CRAWL_SECONDS / 60:g} minutes; {firecrawl_sites.MAX_CRAWL_CHARS:,} characters",
            "It completes with the pages so far; the longest pages are cut",
        ),
        ("A client's running jobs", f"{crawls.MAX_RUNNING}", "429 `too_many_calls`"),
        (
            "A client's stored jobs",
            f"{crawls.MAX_JOBS:,}, or {_size(crawls.MAX_BYTES)} compressed",
            "The same, until some expire",
        ),
        ("All stored jobs", f"{times * crawls.MAX_JOBS:,}, or {_size(times * crawls.MAX_BYTES)}", "503 `overloaded`"),
        (
            "One comparison",
            f"{questions.MAX_QUESTIONS} questions, {questions.MAX_BYTES // 1000} kB; {terms.MAX_PROVIDERS} providers",
            _REFUSED,
        ),
        ("Comparisons waiting to start", f"{comparisons.MAX_WAITING}, for a day", "Refused; it ends as interrupted"),
        ("Their reports", f"{comparisons.MAX_KEPT}, or {_size(comparisons.MAX_BYTES)}", "The oldest are deleted"),
        ("One recording", f"{recordings.MAX_CALLS:,} calls, {_size(recordings.MAX_BYTES)}", "409 `recording_full`"),
        (
            "A client's recordings",
            f"{recordings.MAX_RECORDINGS_A_CLIENT:,}, {_size(recordings.MAX_BYTES_A_CLIENT)}",
            "The same",
        ),
    )

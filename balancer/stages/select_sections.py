"""Cuts each page down to the section that the call names, and finds its outline."""

from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from balancer.context import Next, RequestContext
from balancer.core.reading_reply import ReadingResults, ReplyPage, UnreadPage
from balancer.core.reading_request import CrawlRequest, ExtractRequest, url_problem
from balancer.policy.url_credentials import holds_credential
from fairshare.errors import Overloaded
from pagetext.characters import one_line
from pagetext.document.views import select, top_outline_of
from pagetext.workers import WorkerError, run_on_text

_NO_SUCH_SECTION = '{} has no section "{}", so this is the whole page.'
_CHARS_AROUND_A_PAGE = 1000  # more than a page's title, address and other fields usually take in a reply
_APP_ROUTE = ("/", "!")  # such a fragment chooses the page in a single-page app, so its reader must get it
_TEXT_DIRECTIVE = ":~:"  # browsers add this to a link to highlight words


async def select_sections(
    context: RequestContext[ExtractRequest], call_next: Next[ExtractRequest, ReadingResults]
) -> ReadingResults:
    """Reads each page once, without its fragment, so that all its sections share one fetch and one cached copy."""
    request = context.request
    fragments = {url: _fragment(context, url) for url in request.urls}
    if not (request.outline or request.section or any(fragments.values())):
        return await add_outlines(context, call_next)
    withheld = context.record.screening.withheld  # the policy knows these by their exact spelling
    sources = {url: url.partition("#")[0] if fragments[url] and url not in withheld else url for url in request.urls}
    # Only Markdown shows where a section starts.
    whole = request.model_copy(update={"urls": tuple(dict.fromkeys(sources.values())), "format": "markdown"})
    read = await call_next(context.with_request(whole))
    by_url, errors = {page.url: page for page in read.pages}, {each.url: each.error for each in read.failed}

    pages, failed, notes = list[ReplyPage](), list[UnreadPage](), list(read.notes)
    for url, source in sources.items():
        if source not in by_url:
            failed.append(UnreadPage(url, errors.get(source, "it could not be read")))
            continue
        page, wanted = replace(by_url[source], url=url), request.section or fragments[url]
        job = page.content, wanted, bool(request.section), request.format == "text"
        try:
            selection = await run_on_text(select, *job, timeout=context.seconds_to_cut(), chars=len(page.content))
        except (WorkerError, Overloaded) as error:
            failed.append(UnreadPage(url, f"its sections could not be found: {error}"))
            continue
        if not selection.found:
            notes.append(_NO_SUCH_SECTION.format(url.partition("#")[0], one_line(unquote(wanted))))
        page = replace(page, content=selection.text, total_chars=len(selection.text))
        pages.append(page.with_outline(selection.outline))
    return replace(read, pages=pages, failed=failed, notes=notes)


async def add_outlines(context: RequestContext[Any], call_next: Next[Any, ReadingResults]) -> ReadingResults:
    """Finds the outline of each page that may be cut to fit `max_chars`, unless its reader gave one."""
    read = await call_next(context)
    request: ExtractRequest | CrawlRequest = context.request
    is_later_part = isinstance(request, ExtractRequest) and request.offset
    if not (request.max_chars and read.pages) or request.format != "markdown" or is_later_part:
        return read
    # Line breaks and quotation marks count double in a reply, so a somewhat shorter page may be cut too.
    surely_whole = (request.max_chars / len(read.pages) - _CHARS_AROUND_A_PAGE) / 2
    pages = list(read.pages)
    for at, page in enumerate(pages):
        if not page.outlined and (chars := len(page.content)) > surely_whole:
            try:
                entries = await run_on_text(top_outline_of, page.content, timeout=context.seconds_to_cut(), chars=chars)
            except (WorkerError, Overloaded):
                break  # the text is what was asked for, so it is served without the outline
            pages[at] = page.with_outline(entries)
    return replace(read, pages=pages)


def _fragment(context: RequestContext[ExtractRequest], url: str) -> str:
    """The URL's fragment, if it can name a section."""
    fragment = url.partition("#")[2].partition(_TEXT_DIRECTIVE)[0]
    if not fragment or context.caller.whole_pages or url_problem(url):
        return ""
    return "" if fragment.startswith(_APP_ROUTE) or holds_credential(f"#{fragment}") else fragment

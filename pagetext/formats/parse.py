"""Turns a fetched page of any format into text and links."""

import math

from pagetext.characters import without_invisible
from pagetext.document.source import language_of_file
from pagetext.document.syntax import fenced, without_data_images
from pagetext.document.views import top_outline_of
from pagetext.formats.rewrite import as_text
from pagetext.formats.signatures import is_feed, is_html, is_pdf, may_be_notebook, may_be_office
from pagetext.obstacles import obstacle
from pagetext.pages import MAX_PAGE_CHARS, Fetched, Format, ObstacleError, PageError, ParsedPage

_MAX_TITLE_CHARS = 300


def parse_page(page: Fetched, form: Format | None, links: bool = True, deadline: float = math.inf) -> ParsedPage:
    """Parses a page of any format that Bowen reads. Raises PageError if it cannot be read.

    With no `form`, only the title and links are read. `deadline` is a time.time() value.
    """
    try:
        document = _parse(page, form, links, deadline)
    except (PageError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # only this page fails, even if a Rust library panics, which is no Exception
        raise PageError(f"the page could not be parsed ({type(error).__name__})") from None
    document.title = without_invisible(document.title.strip()[:_MAX_TITLE_CHARS])
    document.author = " ".join(without_invisible(document.author or "")[:_MAX_TITLE_CHARS].split()) or None
    document.content = without_invisible(document.content)
    if len(document.content) > MAX_PAGE_CHARS:
        document.content, document.outline = document.content[:MAX_PAGE_CHARS], None
        document.note = f"was cut at the limit of {MAX_PAGE_CHARS:,} characters a page"
    return document


def _parse(page: Fetched, form: Format | None, links: bool, deadline: float) -> ParsedPage:
    # The parsers are imported lazily: the web process imports this module to submit jobs, and must not load them.
    if form and "html" not in page.media_type and (not page.body or page.body.isspace()):
        raise PageError("the file is empty")
    if is_pdf(page.body):
        from pagetext.formats.pdf import read_pdf

        document = read_pdf(page.body, form, deadline)
        document.outline = top_outline_of(document.content) if form == "text" else None  # from the marks of its pages
        return document
    if may_be_office(page.body):
        from pagetext.formats.office import read_office

        return _in_form(read_office(page.body), form) if form else ParsedPage()

    from w3lib.encoding import html_to_unicode

    content_type = f"{page.media_type}; charset={page.charset}" if page.charset else None
    _, text = html_to_unicode(content_type, page.body, url=page.url)
    if "\x00" in text[:2000]:
        raise PageError("the page is not text")

    from pagetext.formats.markdown import is_markdown, read_markdown

    if is_markdown(page.media_type, page.url):
        return read_markdown(text, page.url, form, links=links)
    if is_feed(text):
        from pagetext.formats.feed import read_feed

        return _in_form(read_feed(page), form)
    if may_be_notebook(text):
        from pagetext.formats.notebook import read_notebook

        if notebook := read_notebook(text):
            return _in_form(notebook, form)
    is_text = page.media_type.startswith("text/") or page.media_type.endswith(("json", "xml"))
    if "html" not in page.media_type and (is_text or not is_html(text)):
        document = ParsedPage(content=_plain(text, page, form))
        # A longer text is cut and gets no outline, and parsing it all could use up the worker's memory.
        if form == "text" and len(document.content) <= MAX_PAGE_CHARS:
            document.outline = top_outline_of(_plain(text, page, "markdown"))
        return document

    from pagetext.formats.html.page import read_html

    document = read_html(text, page.url, form, links=links)
    if document.content and (cause := obstacle(document.title, document.content, html=text)):
        raise ObstacleError(cause)
    return document


def _in_form(document: ParsedPage, form: Format | None) -> ParsedPage:
    """Gives the Markdown that a format's module wrote the form that was asked for."""
    if form == "text":
        document.content, document.outline = as_text(document.content), top_outline_of(document.content)
    elif not form:
        document.content = ""
    return document


def _plain(text: str, page: Fetched, form: Format | None) -> str:
    """Text as it is, except that Markdown gets a source file between fences, where no comment reads as a heading."""
    if not (language := language_of_file(page.url)):
        return without_data_images(text)
    return fenced(text.removesuffix("\n"), language) if form == "markdown" and text.strip() else text

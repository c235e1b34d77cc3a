"""Turns a fetched page of any format into text and links."""

import math
import re

from pagetext.pages import MAX_PAGE_CHARS, Document, Fetched, Format, PageError, is_pdf

_MAX_TITLE_CHARS = 300
_LOOKS_LIKE_HTML = re.compile(r"\s*<(!doctype html|html|head|body)", re.IGNORECASE)
# Zero-width spaces, soft hyphens and Unicode's tag characters. Joiners stay, since Persian and emoji need them.
_INVISIBLE = re.compile("[\u00ad\u180e\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f]")


def parse_page(
    page: Fetched, form: Format | None, links: bool = True, deadline: float = math.inf, main_text: bool = True
) -> Document:
    """Parses an HTML, PDF or plain text page. Raises PageError if it cannot be read.

    With no `form`, only the title and links are read. `deadline` is a time.time() value.
    """
    try:
        document = _parse(page, form, links, deadline, main_text)
    except (PageError, MemoryError):
        raise
    except Exception as error:  # whatever a strange page does to a library, only that page fails
        raise PageError(f"the page could not be parsed ({type(error).__name__})") from None
    document.title = _INVISIBLE.sub("", document.title.strip()[:_MAX_TITLE_CHARS])
    document.author = " ".join(_INVISIBLE.sub("", document.author or "")[:_MAX_TITLE_CHARS].split()) or None
    document.content = _INVISIBLE.sub("", document.content)
    if len(document.content) > MAX_PAGE_CHARS:
        document.content = document.content[:MAX_PAGE_CHARS]
        document.note = f"was cut at the limit of {MAX_PAGE_CHARS:,} characters a page"
    return document


def _parse(page: Fetched, form: Format | None, links: bool, deadline: float, main_text: bool) -> Document:
    # The parsers are imported lazily: the web process imports this module to submit jobs, and must not load them.
    if is_pdf(page.body):
        from pagetext.formats.pdf import read_pdf

        return read_pdf(page.body, form, deadline)

    from w3lib.encoding import html_to_unicode

    content_type = f"{page.media_type}; charset={page.charset}" if page.charset else None
    _, text = html_to_unicode(content_type, page.body, url=page.url)
    if "\x00" in text[:2000]:
        raise PageError("the page is not text")
    is_text = page.media_type.startswith("text/") or page.media_type.endswith(("json", "xml"))
    if "html" not in page.media_type and (is_text or not _LOOKS_LIKE_HTML.match(text)):
        return Document(content=text)

    from pagetext.formats.html import read_html

    return read_html(text, page.url, form, links=links, deadline=deadline, main_text=main_text)

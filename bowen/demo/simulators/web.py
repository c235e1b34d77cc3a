"""The invented web, which simulated providers read and the demo's own reader fetches."""

import asyncio
from collections.abc import Iterable
from html import escape
from urllib.parse import unquote, urlsplit

from bowen.demo.simulators import almanac
from bowen.demo.simulators.messages import SimReply, SimRequest
from bowen.demo.simulators.office import WORD_TYPE, paragraph, table, write_docx
from bowen.demo.simulators.pages import HANGING_ENDING, PDF_ENDING, SCRIPTED_ENDING, WORD_ENDING
from bowen.demo.simulators.pdf import write_pdf

_PAGES_A_SITE = 12
_LISTED = ("/guides/tides", "/guides/currents", "/archive/2025")  # in each site's sitemap; no page links to them
_TEXT = (
    "Nobody wrote this page and nothing was fetched for it. A simulator made it up, so that reading can be tried "
    "without a key or a network."
)
_APP = b"""<title>Simulated app</title><noscript>Enable JavaScript to see this page.</noscript><div id="root"></div>
<script>
fetch("/tides-1/today").then((reply) => reply.text()).then((page) => {
  root.innerHTML = page.replace("</h1>", "</h1><p>A script fetched this text, and a browser ran the script.</p>");
});
</script>"""


class SimulatedWeb(dict[str, str | None]):
    """Maps a URL to its page's Markdown, or to None if the page is missing. An unset URL gets an invented page."""

    def __missing__(self, url: str) -> str | None:
        if url.endswith(HANGING_ENDING):
            return None
        sections = (f"## Section {number}\n\n{_TEXT}" for number in range(1, 4))
        return "\n\n".join([f"# {self.title(url)}", *sections])

    def title(self, url: str) -> str:
        return f"Simulated page at {urlsplit(url).netloc}"

    def pages(self, urls: Iterable[str]) -> dict[str, str]:
        return {url: text for url in urls if (text := self[url]) is not None}

    def site(self, url: str, limit: int) -> dict[str, str]:
        urls = [url, *(f"{url.rstrip('/')}/page-{number}" for number in range(1, _PAGES_A_SITE))]
        return {} if self[url] is None else self.pages(urls[:limit])


class SimulatedSite:
    """Serves an invented page at every path, and a sitemap.

    The endings `.pdf` and `.docx` give such files, `/app` needs JavaScript, and `-hangs` hangs.
    """

    url = ""

    async def respond(self, request: SimRequest) -> SimReply:
        if request.path.endswith(HANGING_ENDING):
            await asyncio.Event().wait()
        if request.path == "/robots.txt":
            return SimReply(200, b"Sitemap: /sitemap.xml", {"content-type": "text/plain"})
        if request.path == "/sitemap.xml":
            entries = "".join(
                f"<url><loc>https://{escape(request.headers['host'])}{each}</loc></url>" for each in _LISTED
            )
            return SimReply(200, f"<urlset>{entries}</urlset>".encode(), {"content-type": "application/xml"})
        if request.path.endswith(("/sitemap.xml", "/llms.txt")):
            return SimReply(404)
        if fact := almanac.PAGES.get(request.path):
            return SimReply(200, fact.encode(), {"content-type": "text/plain; charset=utf-8"})
        if request.path.endswith(SCRIPTED_ENDING):
            return SimReply(200, _APP, {"content-type": "text/html; charset=utf-8"})
        title = f"Simulated page at {request.headers.get('host', '')}"
        # A search result's path starts with the words of its query.
        subject = " ".join(unquote(request.path).split("/")[1].split("-")[:-1]) or "nothing in particular"
        sections = [f"Part {number} of a simulated text about {subject}.\n{_TEXT}" for number in range(1, 4)]
        if request.path.endswith(WORD_ENDING):
            figures = table(["Simulated item", "Count"], ["First", "40"], ["Second", "75"])
            file = write_docx(paragraph(title, 1), *map(paragraph, sections), paragraph("Figures", 2), figures)
            return SimReply(200, file, {"content-type": WORD_TYPE})
        if request.path.endswith(PDF_ENDING):
            return SimReply(200, write_pdf(sections, title=title), {"content-type": "application/pdf"})
        body = "".join(f"<h2>Section {number}</h2><p>{escape(text)}</p>" for number, text in enumerate(sections, 1))
        folder = escape(request.path.rstrip("/"))
        menu = "".join(f'<a href="{folder}/page-{number}">{number}</a>' for number in range(1, _PAGES_A_SITE))
        page = f"<title>{escape(title)}</title><nav>{menu}</nav><main><h1>{escape(title)}</h1>{body}</main>"
        return SimReply(200, page.encode(errors="replace"), {"content-type": "text/html; charset=utf-8"})

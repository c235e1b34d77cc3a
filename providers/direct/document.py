"""Has a worker process parse a fetched page."""

import asyncio
import time

from pagetext.formats.parse import parse_page
from pagetext.pages import Fetched, Format, PageError, ParsedPage
from pagetext.workers import TEXT_WORKERS, WorkerCrash, WorkerOutOfMemory, WorkerTimeout


async def read_document(page: Fetched, form: Format | None, until: float, *, links: bool) -> ParsedPage:
    """Parses the page in a worker. Raises PageError, Overloaded, or TimeoutError at `until` on the loop's clock."""
    seconds = until - asyncio.get_running_loop().time()
    try:
        arguments = page, form, links, time.time() + seconds
        return await TEXT_WORKERS.run(parse_page, *arguments, timeout=seconds, size=len(page.body))
    except (WorkerCrash, WorkerOutOfMemory) as error:
        raise PageError(f"the page could not be parsed: {error}") from None
    except WorkerTimeout:
        raise TimeoutError from None

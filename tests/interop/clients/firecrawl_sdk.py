"""Makes every call that Bowen has with `firecrawl-py`."""

import asyncio
import json
import sys

from firecrawl import AsyncFirecrawl, Firecrawl
from firecrawl.v2.types import ScrapeOptions
from firecrawl.v2.utils.error_handler import FirecrawlError

given = json.load(sys.stdin)
query, site = given["query"], given["site"]


def client(name, kind=Firecrawl):
    return kind(api_key=given["tokens"].get(name, name), api_url=given["url"], max_retries=1)


def failure(call, *arguments, **options):
    try:
        return repr(call(*arguments, **options))
    except FirecrawlError as error:
        return type(error).__name__


async def asynchronously():
    firecrawl = client("app", AsyncFirecrawl)
    return [await firecrawl.scrape(f"{site}/spring"), await firecrawl.crawl(url=site, limit=1, poll_interval=0.2)]


app = client("app")
crawl, cancelled = app.crawl(site, exclude_paths=["^/neap"], poll_interval=0.2), app.start_crawl(site)
seen = {
    "cancel": [app.cancel_crawl(cancelled.id), app.get_crawl_status(cancelled.id).status],
    "search": app.search(query, limit=3, sources=["web", "news"], tbs="qdr:y"),
    "read": app.search(query, limit=1, scrape_options=ScrapeOptions(formats=["markdown"])),
    "scrape": app.scrape(f"{site}/neap", formats=["markdown", "links"]),
    "map": app.map(site),
    "crawl": crawl,
    "errors": app.get_crawl_errors(app.crawl(f"{site}/gone", poll_interval=0.2).id),
    "async": asyncio.run(asynchronously()),
    "failures": [
        failure(app.scrape, site, formats=["screenshot"]),
        failure(client("wrong").search, "tides"),
        failure(client("spent").start_crawl, site),
        failure(client("spent").get_crawl_status, crawl.id),
    ],
}
print(json.dumps(seen, default=lambda model: model.model_dump(mode="json")))

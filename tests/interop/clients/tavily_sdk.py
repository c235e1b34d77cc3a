"""Calls each method of `tavily-python`, and provokes each of its exceptions."""

import asyncio
import inspect
import json
import sys

import tavily

given = json.load(sys.stdin)
kind = tavily.AsyncTavilyClient if given["asynchronous"] else tavily.TavilyClient
query, site = given["query"], given["site"]


async def call(name, method, *arguments, **options):
    client = kind(given["tokens"].get(name, name), api_base_url=given["url"])
    try:
        reply = getattr(client, method)(*arguments, **options)
        return await reply if inspect.isawaitable(reply) else reply
    except Exception as error:
        return [type(error).__name__, str(error)]


async def main():
    seen = {
        "search": await call("app", "search", query, max_results=3, country="germany", human_id="li", session_id="s1"),
        "extract": await call("app", "extract", [f"{site}/neap", f"{site}/gone"]),
        "crawl": await call("app", "crawl", site, max_depth=1, limit=5),
        "map": await call("app", "map", site),
        "400": await call("app", "search", "tides", time_range="decade"),
        "401": await call("tvly-wrong", "search", "tides"),
        "403": await call("unlucky", "search", "tides", providers=["brave"]),
        "429": await call("spent", "search", "tides"),
        "502": await call("unlucky", "search", "tides"),
    }
    print(json.dumps(seen))


asyncio.run(main())

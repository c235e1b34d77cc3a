"""LangChain's Tavily tools or its SearXNG wrapper, called as an agent would."""

import asyncio
import json
import sys

given = json.load(sys.stdin)
query = given["query"]


def tavily():
    from langchain_tavily import TavilyCrawl, TavilyExtract, TavilyMap, TavilySearch

    where, site = {"api_base_url": given["url"], "tavily_api_key": given["token"]}, given["site"]
    search = TavilySearch(max_results=3, **where)
    return {
        "search": search.invoke({"query": query, "time_range": "week"}),
        "async": asyncio.run(search.ainvoke({"query": query, "time_range": "week"})),
        "extract": TavilyExtract(**where).invoke({"urls": [f"{site}/neap"]}),
        "crawl": TavilyCrawl(**where).invoke({"url": site}),
        "map": TavilyMap(**where).invoke({"url": site}),
        "refused": TavilySearch(**where | {"tavily_api_key": "wrong"}).invoke({"query": query}),
    }


def searxng():
    from langchain_community.utilities import SearxSearchWrapper

    searx = SearxSearchWrapper(searx_host=given["url"])
    return {
        "run": searx.run(query),
        "results": searx.results(query, num_results=3, engines=["google", "bing"]),
        "async": asyncio.run(searx.aresults(query, num_results=3)),
    }


print(json.dumps({"tavily": tavily, "searxng": searxng}[given["interface"]](), default=str))

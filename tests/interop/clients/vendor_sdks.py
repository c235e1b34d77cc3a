"""Makes one search through each vendor's library. Every request is turned to loopback, and its real address noted."""

import json
import os
import socket
import sys
from datetime import date
from urllib.parse import urlsplit

import httpx
import urllib3

given = json.load(sys.stdin)
QUERY, SINCE, UNTIL, SITES = given["query"], "2026-03-02", "2026-03-09", ["clay.example"]
resolve, meant = socket.getaddrinfo, []


def only_loopback(host, *rest, **named):
    assert host == "127.0.0.1", host
    return resolve(host, *rest, **named)


def turned(url):
    parts = urlsplit(str(url))
    meant.append(f"{parts.scheme}://{parts.netloc}{parts.path}")
    return parts._replace(scheme="http", netloc=f"127.0.0.1:{given['port']}").geturl()


def turn_requests():
    import requests

    send_httpx, send_requests, send_urllib3 = httpx.Client.send, requests.Session.send, urllib3.PoolManager.urlopen

    def by_httpx(self, request, **named):
        request.url = httpx.URL(turned(request.url))
        return send_httpx(self, request, **named)

    def by_requests(self, request, **named):
        request.url = turned(request.url)
        return send_requests(self, request, **named)

    httpx.Client.send, requests.Session.send, socket.getaddrinfo = by_httpx, by_requests, only_loopback
    urllib3.PoolManager.urlopen = lambda self, method, url, **named: send_urllib3(self, method, turned(url), **named)


def serpapi(key):
    from serpapi import Client

    dates = "cdr:1,cd_min:03/02/2026,cd_max:03/09/2026"
    found = Client(api_key=key).search(engine="google", q=f"{QUERY} site:clay.example", start=0, tbs=dates, gl="de")
    return [row["link"] for row in found["organic_results"]]


def linkup(key):
    from linkup import LinkupClient

    dates = {"from_date": date.fromisoformat(SINCE), "to_date": date.fromisoformat(UNTIL)}
    found = LinkupClient(key).search(
        QUERY, depth="standard", output_type="searchResults", max_results=5, include_domains=SITES, **dates
    )
    return [row.url for row in found.results]


def you(key):
    from youdotcom import You

    found = You(key).search(
        query=QUERY, count=5, offset=0, freshness=f"{SINCE}to{UNTIL}", country="DE", include_domains=SITES
    )
    return [row.url for row in found.results.web]


def parallel(key):
    from parallel import Parallel

    settings = {"max_results": 5, "location": "DE", "source_policy": {"after_date": SINCE, "include_domains": SITES}}
    return [
        row.url
        for row in Parallel(api_key=key)
        .search(search_queries=[QUERY], mode="basic", advanced_settings=settings)
        .results
    ]


def kagi(key):
    import openapi_client as sdk

    asked = sdk.SearchRequest(
        query=QUERY,
        workflow="search",
        limit=5,
        filters=sdk.SearchRequestFilters(region="DE", after=SINCE, before=UNTIL),
        lens=sdk.SearchRequestLens(sites_included=SITES),
    )
    found = sdk.SearchApi(sdk.ApiClient(sdk.Configuration(access_token=key))).search(asked)
    return [row.url for row in found.data.search]


def ollama(key):
    os.environ["OLLAMA_API_KEY"] = key
    from ollama import Client

    return [row.url for row in Client().web_search(QUERY, max_results=5).results]


def zhipu(key):
    from zai import ZhipuAiClient

    found = ZhipuAiClient(api_key=key).web_search.web_search(
        search_query=QUERY, search_engine="search_std", search_intent=False, count=5
    )
    return [row.link for row in found.search_result]


def qianfan(key):
    os.environ["APPBUILDER_TOKEN"] = key
    from appbuilder import AISearch

    found = AISearch().run(
        [{"role": "user", "content": QUERY}],
        search_source="baidu_search_v2",
        resource_type_filter=[{"type": "web", "top_k": 5}],
        search_filter={"match": {"site": SITES}},
    )
    return [row.url for row in found.content.references]


def openalex(key):
    import pyalex

    pyalex.config.api_key = key
    works = pyalex.Works().search(QUERY).filter(from_publication_date=SINCE, to_publication_date=UNTIL)
    fields = "id,doi,display_name,publication_date,relevance_score,abstract_inverted_index"
    return [row["doi"] or row["id"] for row in works.select(fields.split(",")).get(per_page=5, page=1)]


def arxiv(_):
    from arxiv import Client, Search

    return [row.entry_id for row in Client(page_size=5).results(Search(QUERY, max_results=5))]


turn_requests()
output, sys.stdout = sys.stdout, sys.stderr  # some of them print
urls = globals()[given["kind"]](given["key"])
json.dump({"addresses": meant, "urls": urls}, output)

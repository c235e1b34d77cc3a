"""The CPU that reading a page takes, in the server and its workers, beside another install of Bowen in one run."""

import asyncio
import gzip
import json
import runpy
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

import aiohttp

from bench import servers
from bench.cpu import pin_to_one_core, total_cpu_seconds
from bench.load import Target
from bench.questions import read_sets
from bench.reading_flood import page as simulated_page
from bench.report import Row
from tests.providers.direct.site import Site

MIN_F1 = 0.96
MIN_GAIN_ON_ARTICLES, MIN_GAIN_ON_MANUALS = 2, 4  # over commit 602196c

_SECONDS = 120  # so that a busy machine does not cut a page short
_WARM_UP_BYTES = (5000, 300_000)  # small and large pages have different workers


class _Page(NamedTuple):
    url: str
    body: bytes
    media_type: str = "text/html"


class _Read(NamedTuple):
    text: str | None  # None if the page failed
    cpu_seconds: float


def run(program: str, articles: Path | None, questions: Path | None) -> Iterator[Row]:
    """`articles` is a checkout of Zyte's article extraction benchmark, and `questions` has the set `manuals`."""
    with ExitStack() as stack:
        site = stack.enter_context(Site())
        pair = _start(stack), _start(stack, program=program)
        pin_to_one_core(*pair)
        warm_up = [_Page("/", simulated_page(size)) for size in _WARM_UP_BYTES]
        asyncio.run(_read(pair, site, warm_up, "markdown"))
        if articles:
            labels = json.loads((articles / "ground-truth.json").read_bytes())
            files = {name: (articles / "html" / f"{name}.html.gz").read_bytes() for name in labels}
            pages = [_Page(label["url"], gzip.decompress(files[name])) for name, label in labels.items()]
            for pages_a_call in (1, 10):  # `context` reads ten
                ours, theirs = asyncio.run(_read(pair, site, pages, "text", pages_a_call))
                yield _cpu_row(f"an article, {pages_a_call} a call", ours, theirs, MIN_GAIN_ON_ARTICLES)
            our_f1, their_f1 = (_f1(articles, list(labels.values()), reads) for reads in (ours, theirs))
            yield Row("F1 on the articles", f"{our_f1:.3f}; it has {their_f1:.3f}", f"{MIN_F1}", our_f1 >= MIN_F1)
        if questions and (manuals := read_sets(questions).get("manuals")):
            by_url = {page["url"]: _as_served(page) for question in manuals for page in question["pages"]}
            ours, theirs = asyncio.run(_read(pair, site, list(by_url.values()), "markdown"))
            yield _cpu_row("a page of `manuals`", ours, theirs, MIN_GAIN_ON_MANUALS)


def _start(stack: ExitStack, **options: str) -> Target:
    install = stack.enter_context(servers.new_install(**options))
    install.config["providers"]["direct"] = {"timeout": f"{_SECONDS}s"}
    install.write_config()
    return servers.bowen(install, BOWEN_FETCH_ALLOW="127.0.0.1")


def _as_served(page: dict[str, str]) -> _Page:
    kind = "html" if "html" in page else "plain"
    return _Page(page["url"], page[kind].encode(), f"text/{kind}")


async def _read(
    pair: Sequence[Target], site: Any, pages: Sequence[_Page], form: str, pages_a_call: int = 1
) -> tuple[list[_Read], list[_Read]]:
    """Makes each call to both servers at once. The pages are on a loopback site; their own are never visited."""
    ours, theirs = list[_Read](), list[_Read]()
    urls = [
        site.add(f"/{number}{quote(urlsplit(url).path)}", body, content_type=f"{media_type}; charset=utf-8")
        for number, (url, body, media_type) in enumerate(pages)
    ]
    async with pair[0].session() as to_ours, pair[1].session() as to_theirs:
        for start in range(0, len(urls), pages_a_call):
            some = urls[start : start + pages_a_call]
            our, their = await asyncio.gather(
                _extract(to_ours, pair[0].pid, some, form), _extract(to_theirs, pair[1].pid, some, form)
            )
            ours += our
            theirs += their
    return ours, theirs


async def _extract(http: aiohttp.ClientSession, pid: int, urls: Sequence[str], form: str) -> list[_Read]:
    fields = {"urls": urls, "format": form, "cache": False, "timeout": _SECONDS}
    before = total_cpu_seconds(pid)
    async with http.post("/api/v1/extract", json=fields) as response:
        response.raise_for_status()
        texts = {page["url"]: page["content"] for page in (await response.json())["results"]}
    share = (total_cpu_seconds(pid) - before) / len(urls)
    return [_Read(texts.get(url), share) for url in urls]


def _cpu_row(name: str, ours: Sequence[_Read], theirs: Sequence[_Read], least_gain: float) -> Row:
    """Counts the pages that the other Bowen reads. This one must read them too."""
    both = [pair for pair in zip(ours, theirs, strict=True) if pair[1].text is not None]
    our_ms, their_ms = (1000 * sum(pair[side].cpu_seconds for pair in both) / len(both) for side in (0, 1))
    unread = sum(our.text is None for our, _ in both)
    return Row(
        f"CPU for {name}",
        f"{our_ms:,.0f} ms; {their_ms / our_ms:.1f}x less than its {their_ms:,.0f} ms; "
        f"on the {len(both)} of {len(ours)} that it reads, of which {unread} failed",
        f"{least_gain}x less; none fails",
        their_ms >= least_gain * our_ms and not unread,
    )


def _f1(articles: Path, labels: Sequence[dict[str, str]], reads: Sequence[_Read]) -> float:
    """By the benchmark's own script."""
    script = runpy.run_path(str(articles / "evaluate.py"))
    counts = [
        script["string_shingle_matching"](true=label["articleBody"], pred=read.text or "")
        for label, read in zip(labels, reads, strict=True)
    ]
    return float(script["metrics_from_tp_fp_fns"](counts)["f1"])

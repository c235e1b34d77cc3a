import asyncio
import resource
from contextlib import ExitStack, suppress

import psutil
import pytest

from bowen.demo.simulators.pdf import write_pdf
from fairshare.errors import Overloaded
from fairshare.shares import current_client
from pagetext.pages import PageError
from pagetext.workers import TEXT_WORKERS
from providers.direct import capacity, fetch
from providers.direct.body import MAX_DOCUMENT_BYTES, MAX_PAGE_BYTES
from providers.direct.capacity import reading_stats
from providers.direct.extract import CHARS_ALWAYS_KEPT
from tests.providers.direct.site import Site, article, read
from tests.proxies.relays import SocksProxy

MODIFIED = "Mon, 02 Mar 2026 08:00:00 GMT"


def refresh(target, delay=0):
    return f'<meta http-equiv="refresh" content="{delay}; url={target}"><body>Redirecting...'


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_a_pdf_is_read_alone_and_in_a_crawl(site):
    url = site.add("/paper.pdf", write_pdf(["One", "Two"], title="Kilns"), content_type="application/pdf")
    [page] = (await read("extract", url)).pages
    assert (page.title, page.content, page.published) == ("Kilns", "## Page 1\n\nOne\n\n## Page 2\n\nTwo", "2026-01-15")
    assert (await read("crawl", site.add("/", article("Home", links=[url])))).pages[1] == page


async def test_a_meta_refresh_is_followed_with_its_cookies(site):
    site.add("/new", article("New"))
    url = site.add("/old", refresh("new"), set_cookie="id=1")
    [page] = (await read("extract", url)).pages
    assert (page.url, page.title, site.requests[1][1]["cookie"]) == (url, "New", "id=1")


@pytest.mark.parametrize("head", [refresh("/elsewhere", 600), refresh("/#top")])
async def test_a_page_that_only_reloads_is_read_as_it_is(site, head):
    assert (await read("extract", site.add("/", head + article("Live")))).pages[0].title == "Live"
    assert site.paths == ["/"]


async def test_a_meta_refresh_is_checked_like_any_redirect(site):
    with Site("127.0.0.2") as outside_the_allow_list:
        site.add("/b", refresh("/a"))
        causes = {
            site.add("/private", refresh(outside_the_allow_list.url)): "BOWEN_FETCH_ALLOW",
            site.add("/ftp", refresh("ftp://clay.example/")): "not http or https",
            site.add("/a", status=302, location="/b"): "redirects more than 5",
        }
        failed = (await read("extract", *causes)).failed
    assert {each.url: causes[each.url] in each.error for each in failed} == dict.fromkeys(causes, True)
    assert outside_the_allow_list.connections == 0


async def test_a_copy_is_revalidated(site):
    url = site.add("/", article("Kilns"), etag='"v1"', last_modified=MODIFIED)
    [page] = (await read("extract", url)).pages
    assert (page.etag, page.last_modified, page.storable, page.unchanged) == ('"v1"', MODIFIED, True, False)
    site.add("/", status=304)
    [again] = (await read("extract", url, validators={url: (page.etag, page.last_modified)})).pages
    assert (again.unchanged, again.content) == (True, "")
    assert [site.requests[1][1][name] for name in ("if-none-match", "if-modified-since")] == ['"v1"', MODIFIED]
    assert (await read("extract", url)).failed[0].error == "HTTP 304"


async def test_validators_do_not_cross_a_redirect(site):
    site.add("/new", article("New"), etag='"v2"')
    url = site.add("/", status=302, location="/new")
    [page] = (await read("extract", url, validators={url: (None, MODIFIED)})).pages
    assert (page.etag, site.requests[1][1]["if-modified-since"]) == (None, None)


@pytest.mark.parametrize(("rule", "storable"), [("No-Store", False), ("max-age=9, private", False), ("no-cache", True)])
async def test_a_site_can_forbid_storing(site, rule, storable):
    assert (await read("extract", site.add("/", "<p>Open.", cache_control=rule))).pages[0].storable is storable


async def test_so_can_a_redirect_on_the_way(site):
    url = site.add("/", status=302, location=site.add("/today", "<p>Open."), cache_control="no-store")
    assert not (await read("extract", url)).pages[0].storable


async def test_a_pdf_may_be_larger_than_a_page_and_is_refused_by_name_past_its_own_limit(site):
    pdf = write_pdf(["One"]).replace(b"\n", b"\n%" + b"x" * MAX_PAGE_BYTES + b"\n", 1)
    large = site.add("/large", pdf, content_type="application/pdf")
    huge = site.add("/huge", b"%PDF-1.4", content_type="application/pdf", content_length=MAX_DOCUMENT_BYTES + 1)
    result = await read("extract", large, huge)
    assert [page.content for page in result.pages] == ["## Page 1\n\nOne"]
    assert [each.error for each in result.failed] == ["the PDF is over the limit of 32 MiB"]


async def test_a_crawl_and_its_robots_txt_go_through_the_proxy(site):
    async with SocksProxy() as proxy:
        assert (await read("crawl", site.add("/", article("Home")), proxy=proxy.url)).pages
    assert len(proxy.seen) == site.connections == 4


async def test_the_text_of_one_call_is_bounded(site):
    urls = [site.add(f"/{number}", "a" * 1_500_000, content_type="text/plain") for number in range(3)]
    result = await read("extract", *urls)
    sizes = [(len(page.content), page.storable) for page in result.pages]
    assert sizes == [(1_500_000, True), (1_500_000, True), (CHARS_ALWAYS_KEPT, False)]
    assert result.partial and result.pages[2].note.startswith("was cut")


async def test_a_flood_is_refused_at_once_and_leaves_room_for_others(site, monkeypatch):
    monkeypatch.setattr(capacity, "MAX_PAGES_ADMITTED", 40)
    monkeypatch.setattr(capacity, "MAX_PAGES_OPEN", 16)
    hanging = [site.add(f"/{number}", None) for number in range(20)]
    current_client.set("flood")
    flood = asyncio.create_task(read("extract", *hanging))
    await until(lambda: len(site.requests) == 14)
    with pytest.raises(Overloaded, match="its share") as refusal:
        await read("extract", *hanging)
    assert refusal.value.own_share
    current_client.set("quiet")
    assert (await read("extract", site.add("/quick", "<p>Here."))).pages[0].content == "Here."
    assert reading_stats()[:2] == (20, 14)
    flood.cancel()
    await asyncio.wait([flood])
    await until(lambda: reading_stats() == (0, 0, 0))


async def test_large_bodies_are_fetched_only_as_there_is_room_and_all_arrive(site, monkeypatch):
    monkeypatch.setattr(capacity, "MAX_MEDIUM_BYTES", 3 * 2**20)
    monkeypatch.setattr(capacity, "MAX_LARGE_BYTES", 6 * 2**20)
    urls = [site.add(f"/{number}", f"<p>Page {number}<!--{'x' * 2_000_000}-->") for number in range(8)]
    call, most = asyncio.create_task(read("extract", *urls)), 0
    while not call.done():
        most = max(most, reading_stats().body_bytes)
        await asyncio.sleep(0.001)
    assert sorted(page.content for page in call.result().pages) == [f"Page {number}" for number in range(8)]
    assert 2_000_000 < most <= 11 * 2**20


@pytest.mark.fake_clock
async def test_a_client_whose_pages_wait_for_memory_opens_no_more_until_they_move():
    opened, parsed = [], asyncio.Event()

    async def page(client, size):
        current_client.set(client)
        room = capacity.MemoryReservation()
        await room.open()
        opened.append(client)
        await room.grow(size, size)
        await parsed.wait()
        room.release()

    pages = [asyncio.create_task(page("flood", capacity.LARGE_BODY_BYTES)) for _ in range(100)]
    await asyncio.sleep(1)
    pages.append(asyncio.create_task(page("quiet", 1)))
    await asyncio.sleep(1)
    assert opened.count("flood") < 2 * capacity.MAX_PAGES_STALLED and "quiet" in opened
    parsed.set()
    await asyncio.gather(*pages)
    assert len(opened) == 101


async def test_a_flood_of_pages_does_not_start_in_one_pass_of_the_event_loop(site, monkeypatch):
    started, passes = [], 0

    async def resolve(host, port, **_):
        started.append(passes)
        raise PageError("no further")

    monkeypatch.setattr(fetch, "vetted_addresses", resolve)
    monkeypatch.setattr(capacity, "_PAGES_WITHOUT_TURNS", 0)
    flood = asyncio.create_task(read("extract", *(f"{site.url}/{number}" for number in range(100))))
    while not flood.done():
        await asyncio.sleep(0)
        passes += 1
    assert len(set(started)) == len(flood.result().failed) == 100


async def test_a_page_that_never_got_its_turn_is_not_called_slow(site, monkeypatch):
    monkeypatch.setattr(capacity, "MAX_PAGES_OPEN", 2)
    holder = asyncio.create_task(read("extract", site.add("/hangs", None)))
    await until(lambda: site.requests)
    assert "Bowen was too busy" in (await read("extract", site.add("/", "<p>Here."), seconds=0.5)).failed[0].error
    holder.cancel()
    await asyncio.wait([holder])


async def test_a_page_whose_worker_dies_fails_by_name(site):
    TEXT_WORKERS.stop_workers()
    slow = "<p>Kiln" * 300_000
    crashes = TEXT_WORKERS.stats().kills["crash"]
    call = asyncio.create_task(read("extract", site.add("/", slow)))

    def is_a_worker(child):
        with suppress(psutil.NoSuchProcess):  # a stopped one can be reaped at any moment
            return child.status() != psutil.STATUS_ZOMBIE and "child.py" in "".join(child.cmdline())

    def workers():
        return [child for child in psutil.Process().children() if is_a_worker(child)]

    await until(lambda: TEXT_WORKERS.stats().running_jobs and workers())
    for worker in workers():
        worker.kill()
    assert "could not be parsed" in (await call).failed[0].error
    assert TEXT_WORKERS.stats().kills["crash"] == crashes + 1


@pytest.mark.parametrize("operation", ["extract", "crawl"])
async def test_a_lack_of_file_descriptors_is_no_fault_of_the_page(site, operation):
    url = site.add("/", "<p>Here.")
    await read("extract", url)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        # Only the standard streams are below the limit, so an earlier connection that closes late frees nothing.
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
        with pytest.raises(Overloaded, match="file descriptors"):
            await read(operation, url)

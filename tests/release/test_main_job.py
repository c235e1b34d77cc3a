"""The main job after an upgrade: the wheel, outside the checkout, on the data folder that a release left."""

import re
import shlex

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.proxies.admin_browser import log_in
from tests.release.formats import FORMATS, bearer, restore, spooled_rows, token
from tests.release.manuals import Manuals
from tests.release.upstreams import key
from tests.support.examples import blocks, matches
from tests.support.install import Install
from tests.support.mcp_clients import official_client
from tests.support.services import eventually
from tests.support.wheel import ROOT, build_wheel, make_environment

pytestmark = pytest.mark.installed

INTERFACES = {"sse": "sse", "http": "mcp", "stdio": "stdio"}

# Each question has the page that answers it, and words of the answer.
QUESTIONS = {
    "how do I include untracked files in a stash": ("git-stash", "--include-untracked"),
    "which exit code tells bisect run to skip a commit that cannot be tested": ("git-bisect", "125"),
}


@pytest.fixture(params=["pinned", "newest"])
def wheel(request, tmp_path):
    """The wheel with the versions of constraints.txt, and with the newest that its own bounds allow."""
    if request.param == "pinned":
        programs = request.getfixturevalue("wheel_programs")
    else:
        programs = make_environment(tmp_path / "env", "--upgrade", build_wheel(tmp_path))
    with Install(tmp_path, program=str(programs / "bowen")) as install:
        yield install


async def test_an_mcp_client_gets_cited_passages_from_real_manuals_and_the_admin_lists_the_calls(wheel):
    restore(wheel, FORMATS[-1])
    old = {row_id.replace("-", "") for (row_id,) in wheel.audit("id")}
    manuals = Manuals(wheel.host)
    server = wheel.serve(scheduler=True, BOWEN_FETCH_ALLOW="127.0.0.1/32")
    assert not wheel.python("import bowen; print(bowen.__file__)").startswith(str(ROOT))
    search_the_manuals(server.http, manuals)

    async with official_client("http", wheel, server, token=token("default")) as client:
        results = [await client.call_tool("web_context", {"query": question}) for question in QUESTIONS]

    for result, (page, answer) in zip(results, QUESTIONS.values(), strict=True):
        assert not result.is_error, result.content
        evidence = passages_by_source(result.content[0].text)
        assert answer in evidence[f"{manuals.url}/{page}.html"]
        for url, passages in evidence.items():
            assert words(passages) - words(manuals.text_at(url)) == set(), url
    log_in(server.http)
    listed = listed_searches(server.http)
    assert listed.keys() > old
    assert [question for question in QUESTIONS if not any(question in row for row in listed.values())] == []
    assert server.stop() == 0
    assert "Traceback" not in server.log


def test_the_readme_shows_the_reply_that_gits_manual_gives(install):
    manuals = Manuals(install.host)
    install.config["providers"]["manuals"] = {"kind": "searxng", "base_url": manuals.url}
    install.write_config()
    command, reply = blocks("README.md")[0].text.split("\n", 1)

    printed = install.run(*shlex.split(command.removeprefix("$ bowen ")), BOWEN_FETCH_ALLOW="127.0.0.1/32").stdout

    assert matches(reply, printed.replace(manuals.url, "http://127.0.0.1:8000")), printed


def search_the_manuals(http, manuals):
    """Makes their engine the first provider, and switches on Bowen's own reader, which the release's file has off."""
    engine = {"name": "manuals", "kind": "searxng", "base_url": manuals.url, "priority": -10}
    http.post("/api/v1/providers", json=engine, headers=bearer("ops")).raise_for_status()
    http.patch("/api/v1/providers/direct", json={"enabled": True}, headers=bearer("ops")).raise_for_status()
    http.get("/status", headers=bearer("nobody"))  # a wrong token makes the server wait for its next look


def passages_by_source(text):
    _notes, *parts = re.split(r"(?m)^\[\d+\] .*?(http://[^\s#]+).*$", text)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def words(text):
    """Without the addresses of links, which a page does not show."""
    return set(re.findall(r"[a-z]{5,}", re.sub(r"\]\(\S+\)", "", text.lower())))


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
async def test_an_mcp_client_searches_on_every_transport_and_the_admin_lists_old_and_new(installed, folder):
    upstreams = restore(installed, folder)
    old = [row_id for (row_id,) in installed.audit("id")] + [row["id"] for row in spooled_rows(installed, folder)]
    server = installed.serve(scheduler=True)
    assert not installed.python("import bowen; print(bowen.__file__)").startswith(str(ROOT))

    new = {}
    for transport in INTERFACES:
        async with official_client(transport, installed, server, token=token("default")) as client:
            reply = (await client.call_tool("web_search", {"query": f"tides over {transport}"})).structured_content
        assert (reply["provider"], reply["total_count"]) == ("tavily", 5)
        assert upstreams["tavily"].calls[-1].headers["authorization"] == f"Bearer {key('tavily')}"
        new[transport] = reply["id"].replace("-", "")
    eventually(lambda: len(installed.audit()) == len(old) + len(new))

    log_in(server.http)
    listed = listed_searches(server.http)
    assert listed.keys() == {*(row_id.replace("-", "") for row_id in old), *new.values()}
    for transport, row_id in new.items():
        assert f"tides over {transport}" in listed[row_id]
    assert any("钱塘江大潮的时间" in text for text in listed.values())
    assert installed.audit("door")[-3:] == [(name,) for name in INTERFACES.values()]
    assert server.stop() == 0
    assert "Traceback" not in server.log


def listed_searches(http):
    """The text of each row in the admin's list of searches, by the id that it links to."""
    rows, address = {}, "/admin/bowen_balancer/searchlog/"
    while address:
        page = LexborHTMLParser(http.get(address).text)
        for row in page.css("#searches tr"):
            if link := row.css_first("a[href*='/change/']"):
                rows[link.attributes["href"].split("/change/")[0].rpartition("/")[2].replace("-", "")] = row.text()
        older = page.css_first("a[rel=next]")
        address = older and older.attributes["href"]
    return rows

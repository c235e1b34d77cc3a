"""The main job after an upgrade: the wheel, outside the checkout, on the data folder that a release left."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.proxies.admin_browser import log_in
from tests.release.formats import FORMATS, restore, spooled_rows, token
from tests.release.upstreams import key
from tests.support.mcp_clients import official_client
from tests.support.services import eventually
from tests.support.wheel import ROOT

pytestmark = pytest.mark.installed

INTERFACES = {"sse": "sse", "http": "mcp", "stdio": "stdio"}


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
    page = LexborHTMLParser(http.get("/admin/bowen_balancer/searchlog/").text)
    rows = {}
    for row in page.css("#searches tr"):
        if link := row.css_first("a[href*='/change/']"):
            rows[link.attributes["href"].split("/change/")[0].rpartition("/")[2].replace("-", "")] = row.text()
    return rows

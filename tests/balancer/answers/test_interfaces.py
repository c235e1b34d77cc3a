"""`answer` as an MCP tool, and in the playground."""

import pytest

from tests.support.answers import FACT, PAGE, QUESTION, add_search, found
from tests.support.console import PLAYGROUND, staff
from tests.support.credentials import bearer
from tests.support.ranking import FILLER


async def mcp(world, method, headers=None, **params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    accept = {"accept": "application/json"} | (headers or {})
    return (await world.http.post("/mcp", json=message, headers=accept)).json()["result"]


@pytest.mark.fake_clock
async def test_the_tool_is_listed_only_where_something_can_answer(world):
    async def is_listed(headers=None):
        return "web_answer" in [tool["name"] for tool in (await mcp(world, "tools/list", headers))["tools"]]

    await add_search(world)
    assert not await is_listed()
    await world.add("model")
    assert await is_listed()
    assert not await is_listed(bearer(await world.token(allowed_providers=["tavily"])))


@pytest.mark.fake_clock
async def test_the_tool_gives_the_answer_its_sources_and_what_is_unsupported(world):
    await add_search(world)
    (await world.add("model")).says = [f"{FACT} [1]. It closed in 1999 [1]."]
    [content] = (await mcp(world, "tools/call", name="web_answer", arguments={"query": QUESTION}))["content"]
    assert f"{FACT} [1]." in content["text"]
    assert content["text"].endswith(f"[1] Kilns {PAGE}\nUnsupported: It closed in 1999 [1].")


async def test_each_citation_in_the_playground_leads_to_its_passage(world):
    again = "After a flood the Harwick kiln was fired for the first time in 1920"
    await add_search(world, found(f"## Building\n\n{FACT}.\n\n## Shop\n\n{FILLER}\n\n## Flood\n\n{again}."))
    (await world.add("model")).says = [f"{again} [1]. {FACT} [1]. It <b>closed</b> in 1999 [1]."]
    shown = await (await staff(world)).post(PLAYGROUND, query=QUESTION, answer="")
    first, second, _ = (shown.tree.css_first(link.attributes["href"]).text() for link in shown.tree.css("#answer a"))
    assert (again in first, FACT in first, FACT in second) == (True, False, True)
    assert [each.text() for each in shown.tree.css(".bw-unsupported")] == ["It <b>closed</b> in 1999 [1]."]

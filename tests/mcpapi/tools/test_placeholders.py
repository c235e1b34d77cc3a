import pytest

from balancer.models import Client
from providers.models import Provider
from tests.mcpapi.tools.test_toolsets import call, rpc

pytestmark = pytest.mark.fake_clock

BLANK = {"string": "", "array": "", "integer": 0, "number": 0, "boolean": False}
REQUIRED = {"query": "kilns", "url": "https://clay.example/", "urls": ["https://clay.example/"]}
TOOLS = [
    *(("/mcp", name) for name in ("web_search", "web_context", "extract", "crawl", "map")),
    *(("/api/mcp", name) for name in ("search", "crawl", "map")),
    ("/mcp?toolset=smart", "smart_search"),
]


@pytest.fixture
async def tavily(world):
    await world.change(Provider.objects.get(name="direct"), enabled=False)
    return await world.add("tavily")


async def arguments_of(world, path, name):
    """The tool's required arguments, and all of them with a blank for each of the others."""
    [schema] = [each["inputSchema"] for each in (await rpc(world, path, "tools/list"))["tools"] if each["name"] == name]
    required = {field: REQUIRED[field] for field in schema["required"]}
    return required, {field: BLANK[each["type"]] for field, each in schema["properties"].items()} | required


async def answer_by_default(world):
    await world.change(Client.objects.get_or_create(name="anonymous")[0], defaults={"include_answer": True})


@pytest.mark.parametrize(("path", "name"), TOOLS)
async def test_a_call_with_every_omitted_field_filled_in_is_the_call_without_them(world, tavily, path, name):
    required, filled = await arguments_of(world, path, name)
    await call(world, path, name, **filled)
    await call(world, path, name, **required)
    first, second = world.rows()
    assert first.options == second.options


async def test_a_zero_count_alone_is_the_usual_count(world, tavily):
    _, reply = await call(world, "/mcp", "web_search", query="kilns", max_results=0, timeout=0)
    assert len(reply["results"]) == 5


async def test_a_filled_in_false_leaves_the_clients_default(world, tavily):
    await answer_by_default(world)
    _, filled = await arguments_of(world, "/mcp", "web_search")
    await call(world, "/mcp", "web_search", **filled, fallback=False)
    assert tavily.calls[0].json["include_answer"]


async def test_a_false_that_was_chosen_overrides_the_clients_default(world, tavily):
    await answer_by_default(world)
    await call(world, "/mcp", "web_search", query="kilns", include_answer=False)
    assert "include_answer" not in tavily.calls[0].json

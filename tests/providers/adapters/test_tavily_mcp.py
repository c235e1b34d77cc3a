import json

import pytest

from balancer.core.errors import SearchError
from bowen.demo.simulators import SimReply
from bowen.demo.simulators.messages import json_reply
from providers.models import Provider

pytestmark = pytest.mark.fake_clock


def tool_text(text, **more):
    return json_reply({"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}], **more}})


async def test_it_shakes_hands_once_and_again_when_the_session_is_lost(world):
    sim = await world.add("tavily_mcp")
    reply = await world.search(include_answer=True)
    assert reply.answer and "unlimited" not in reply.results[-1].snippet
    await world.search()
    assert sim.handshakes == 1
    sim.sessions.clear()
    assert (len((await world.search()).attempts), sim.handshakes) == (1, 2)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (tool_text(json.dumps({"error": "Over the limit", "status": 432})), "spent"),
        (tool_text("It broke", isError=True), "outage"),
        (tool_text("Welcome to the relay"), "outage"),
        (json_reply({"id": 1, "error": {"code": -32602, "message": "Bad argument"}}), "refused"),
    ],
)
async def test_a_failure_inside_a_success_is_a_failure(world, reply, outcome):
    (await world.add("tavily_mcp")).behaviour.canned = [reply]
    await world.add("brave")
    assert (await world.search()).attempts[0].outcome == outcome


async def test_a_bowen_that_is_its_own_upstream_says_so(world):
    await world.route(retry_count=0)
    sim = await world.add("tavily_mcp", keys=0, base_url="http://tavily_mcp.sim/api/mcp")
    Provider.objects.get(name="tavily_mcp").add_keys([await world.token()])
    await world.sync()

    async def respond(request):
        reply = await world.http.post(
            request.path, content=request.body, headers={**request.headers, "host": "localhost"}
        )
        return SimReply(reply.status_code, reply.content, reply.headers)

    sim.respond = respond
    with pytest.raises(SearchError, match="its own upstream"):
        await world.search()
    assert len(world.rows()) == 1


@pytest.mark.parametrize(("header", "options"), [("x-api-key", {"auth_header": "X-API-Key"}), ("authorization", {})])
async def test_a_relay_may_want_the_key_alone(world, header, options):
    sim = await world.add("tavily_mcp", options=options)
    key, respond = next(iter(sim.keys)), sim.respond

    async def relay(request):
        if request.headers.get(header) != key:
            return json_reply({}, 401)
        request.headers["authorization"] = f"Bearer {key}"
        return await respond(request)

    sim.respond = relay
    assert (await world.search()).results

"""OpenAI's, Anthropic's and Exa's answers. `tests/interop` holds their shapes to the vendors' own SDKs."""

import asyncio
import json

import pytest

from balancer.core.context_reply import ReplyPassage, ReplySource
from bowen.application import build_application
from mcpapi.compat.facades.claims import Claims

pytestmark = pytest.mark.fake_clock

ASKED = [{"role": "user", "content": "tides"}]
CHAT, RESPONSES, MESSAGES = "openai/v1/chat/completions", "openai/v1/responses", "anthropic/v1/messages"
CALLS = {
    CHAT: {"messages": ASKED},
    RESPONSES: {"input": "tides"},
    MESSAGES: {"messages": ASKED},
    "exa/answer": {"query": "tides"},
}

every_shape = pytest.mark.parametrize("path", CALLS)


@pytest.fixture
async def model(world):
    await world.add("tavily")
    return await world.add("model")


def ask(world, path, headers=None, **fields):
    return world.http.post(f"/compat/{path}", json=CALLS[path] | fields, headers=headers)


def events(reply):
    return [json.loads(line[6:]) for line in reply.text.splitlines() if line.startswith("data: {")]


@every_shape
async def test_text_is_sent_while_the_model_is_still_writing(world, model, path):
    model.says, model.pace = ["Zebras ", *["swim "] * 8, "[1]."], 1
    unread, written_by_then = (
        [{"type": "http.request", "body": json.dumps(CALLS[path] | {"stream": True}).encode()}],
        [],
    )

    async def receive():
        return unread.pop() if unread else await asyncio.Future()

    async def send(message):
        if b"Zebras" in message.get("body", b""):
            written_by_then.append(model.pieces_sent)

    scope = {"type": "http", "http_version": "1.1", "method": "POST", "path": f"/compat/{path}", "query_string": b""}
    scope |= {"headers": [(b"host", b"localhost")], "client": ("127.0.0.1", 1), "scheme": "http"}
    await build_application(world.gateway, on_loopback=True)(scope, receive, send)
    assert written_by_then[0] < 4 and model.pieces_sent == 10


@every_shape
async def test_a_failure_before_the_first_text_is_an_ordinary_error(world, model, path):
    model.behaviour.fault = "outage"
    reply = await ask(world, path, stream=True)
    assert (reply.status_code, "model" in str(reply.json()["error"])) == (502, True)


@pytest.mark.parametrize(
    ("path", "kind"), [(CHAT, None), (RESPONSES, "response.failed"), (MESSAGES, "error"), ("exa/answer", "error")]
)
async def test_a_later_failure_ends_the_stream_in_the_vendors_way(world, model, path, kind):
    model.says, model.breaks_after = ["Zebras ", "swim ", "far ", "[1]."], 3
    reply = await ask(world, path, stream=True)
    last = events(reply)[-1]
    assert (reply.status_code, "Zebras" in reply.text, last.get("type")) == (200, True, kind)
    assert last.get("response", last)["error"]["message"]


@pytest.mark.parametrize("path", [CHAT, RESPONSES, MESSAGES])
async def test_any_other_tool_is_refused_and_mcp_is_named(world, model, path):
    reply = await ask(world, path, tools=[{"type": "web_search"}, {"type": "function", "name": "bash"}])
    assert (reply.status_code, "MCP" in reply.json()["error"]["message"], world.rows()) == (400, True, [])


async def test_what_bowen_cannot_do_is_refused_by_name(world, model):
    picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "https://a.example/a.png"}}]}]
    both = {"type": "web_search_20250305", "allowed_domains": ["a.example"], "blocked_domains": ["b.example"]}
    for path, fields, words in [
        (CHAT, {"messages": picture}, "no images"),
        (CHAT, {"messages": [*ASKED, {"role": "assistant", "content": "They"}]}, "must end with a question"),
        (CHAT, {"messages": [{"role": "user", "content": "tides " * 400}]}, "2,000 characters"),
        (CHAT, {"response_format": {"type": "json_object"}}, "response_format"),
        (CHAT, {"n": 2}, "n: "),
        (RESPONSES, {"previous_response_id": "resp_1"}, "previous_response_id"),
        (MESSAGES, {"tools": [both]}, "not both"),
        ("exa/answer", {"outputSchema": {"type": "object"}}, "outputSchema"),
    ]:
        reply = await ask(world, path, **fields)
        assert (reply.status_code, words in reply.text) == (400, True), reply.text


@every_shape
async def test_no_value_in_any_field_crashes_it(world, model, path):
    own = {CHAT: "web_search_options", RESPONSES: "instructions", MESSAGES: "system", "exa/answer": "systemPrompt"}
    for name in (*CALLS[path], "model", "tools", own[path]):
        for value in ("\ud800\0", [["a"], None], [{"role": [], "type": {}, "content": 1}]):
            reply = await world.http.post(f"/compat/{path}", content=json.dumps(CALLS[path] | {name: value}))
            assert reply.status_code in (200, 400), (name, value)


async def test_a_client_lists_only_the_models_that_it_may_use(world, model):
    limited = {"x-api-key": await world.token(allowed_providers=["tavily"])}
    lists = [(await world.http.get("/compat/openai/v1/models", headers=each)).json()["data"] for each in ({}, limited)]
    assert [[each["id"] for each in models] for models in lists] == [["simulated-search"], []]


async def test_the_front_page_leads_to_the_models(world):
    assert "GET  /compat/openai/v1/models  OpenAI's" in (await world.http.get("/")).text


async def test_a_listed_name_chooses_its_model(world, model):
    await world.add("model", name="second", options={"models": ["large"]})
    assert (await ask(world, CHAT, model="large-search")).json()["model"] == "large-search"


async def test_earlier_turns_and_instructions_reach_the_model(world, model):
    earlier = [{"role": "developer", "content": "Be brief."}, *ASKED, {"role": "assistant", "content": "They rise."}]
    await ask(world, CHAT, messages=[*earlier, {"role": "user", "content": [{"type": "text", "text": "neap tides"}]}])
    prompt = repr(model.calls[0].json["messages"])
    assert "Be brief." in prompt and "They rise." in prompt and "neap tides" in world.rows()[0].query


async def test_the_search_tools_options_become_bowens(world, model):
    tool = {"type": "web_search_preview", "search_context_size": "low", "user_location": {"country": "DE"}}
    await ask(world, RESPONSES, tools=[tool | {"filters": {"allowed_domains": ["docs.example"]}}], user="ada")
    [row] = world.rows()
    assert row.options.items() >= {"max_chars": 2000, "country": "DE", "include_domains": ["docs.example"]}.items()
    assert (row.door, row.operation, row.end_user) == ("openai", "answer", "ada")


async def test_an_answer_that_was_cut_short_says_so(world, model):
    model.finish_reason = "length"
    chat, response, message = [(await ask(world, path)).json() for path in (CHAT, RESPONSES, MESSAGES)]
    ends = chat["choices"][0]["finish_reason"], response["status"], message["stop_reason"]
    assert ends == ("length", "incomplete", "max_tokens")


async def test_with_no_model_anthropics_text_is_the_passages(world):
    await world.add("tavily")
    _, results, *texts = (await ask(world, MESSAGES)).json()["content"]
    cited = [each for each in texts if each["citations"]]
    assert [each["citations"][0]["url"] for each in cited] == [each["url"] for each in results["content"]] != []
    assert all(each["citations"][0]["cited_text"] in each["text"] for each in cited)


async def test_claude_codes_search_pays_no_model(world, model):
    reply = await ask(
        world, MESSAGES, messages=[{"role": "user", "content": "Perform a web search for the query: tides"}]
    )
    assert reply.json()["content"][0]["input"] == {"query": "tides"}
    assert ([(row.operation, row.query) for row in world.rows()], model.call_count) == ([("context", "tides")], 0)


@pytest.mark.parametrize("size", [1, 3, 1000])
async def test_claims_are_the_same_however_the_text_arrives(size):
    passages = {1: "Kilns are hot. The moon pulls the sea.", 2: "Neap tides are low."}
    sources = [ReplySource(n, f"u{n}", "", None, [], [ReplyPassage(text, "", 1)]) for n, text in passages.items()]
    answer = "The moon pulls [1]. Neap tides are low. [2][1] Use `a[2]` here.\n```\nb[1]\nc[2]\n```\n潮汐[2]。完[1]"
    claims, blocks = Claims(sources), [["", []]]
    for at in range(0, len(answer), size):
        for piece, citations in claims.add(answer[at : at + size]):
            blocks[-1][0] += piece
            if citations is not None:
                blocks[-1][1] = citations
                blocks.append(["", []])
    blocks[-1][1] = claims.last()
    assert "".join(text for text, _ in blocks) == answer
    assert [[each["url"] for each in cited] for _, cited in blocks if cited] == [["u1"], ["u2", "u1"], ["u2"], ["u1"]]
    assert blocks[0][1][0]["cited_text"] == "The moon pulls the sea."


async def follow_up(world, earlier):
    tavily = await world.add("tavily")
    turns = zip(("user", "assistant", "user"), (earlier, "They rise.", "Why is that?"), strict=True)
    await ask(world, MESSAGES, messages=[{"role": role, "content": text} for role, text in turns])
    return tavily.calls[0].query


async def test_with_no_model_anthropics_follow_up_is_searched_whole(world):
    assert await follow_up(world, "tides") == "tides Why is that?"


async def test_a_secret_in_a_long_earlier_question_is_not_cut_out_of_the_policys_sight(world):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    assert secret[:10] not in await follow_up(world, "tides " * 47 + secret)

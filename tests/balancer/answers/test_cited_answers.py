"""`answer` with a simulated search and simulated models."""

import asyncio
from contextlib import aclosing

import pytest

from balancer.answers.prompt import tokens_in
from balancer.core.answer_request import AnswerRequest
from balancer.core.callers import Caller
from balancer.core.request import SearchRequest, parse
from balancer.models import AuditSettings
from balancer.pipeline import search_with_pool, stream_answer
from bowen.demo.simulators.messages import json_reply
from providers.models import Provider
from tests.support.answers import FACT, PAGE, QUESTION, add_search, ask, nothing_apt, streamed
from tests.support.policy import set_policy

pytestmark = pytest.mark.fake_clock

HISTORY = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": "Long ago."}]


@pytest.fixture
async def model(world):
    await add_search(world, price=0.01)
    return await world.add("model")


def events(world):
    asked = parse(AnswerRequest, {"query": QUESTION})
    return aclosing(stream_answer(world.gateway, asked, Caller(world.gateway.clients.named("anonymous"), "test")))


async def bearer(world, **fields):
    return {"authorization": f"Bearer {await world.token(**fields)}"}


async def test_an_answer_cites_its_source_and_is_one_row_with_one_cost(world, model):
    reply = await ask(world)
    assert (reply["answer"], reply["provider"], reply["model"]) == (f"{FACT} [1].", "model", "simulated")
    assert reply["citations"] == [{"start": 0, "end": len(FACT) + 5, "source": 1, "supported": True}]
    assert ([each["url"] for each in reply["sources"]], reply["notes"]) == ([PAGE], [])
    tokens = (0.5 * reply["usage"]["input_tokens"] + 2 * reply["usage"]["output_tokens"]) / 1e6
    assert reply["cost_usd"] == pytest.approx(0.01 + tokens, abs=1e-6) and tokens > 1e-5
    [row] = world.rows()
    assert (row.operation, row.called, row.cost) == ("answer", ",tavily,model,", reply["cost_usd"])
    assert "authorization" not in model.calls[0].headers


async def test_a_wrong_number_is_marked_and_counted(world, model):
    model.says = ["It was fired in 1900 [1]."]
    reply = await ask(world)
    assert not reply["citations"][0]["supported"] and reply["notes"][0].startswith("1 of 1 citations are unsupported")


async def test_no_model_is_paid_on_weak_evidence(world):
    await add_search(world, nothing_apt())
    model = await world.add("model")
    reply = await ask(world)
    assert (reply["weak"], reply["provider"], model.calls) == (True, None, [])
    assert reply["answer"] == "Nothing was found that answers this question."


async def test_no_search_is_paid_without_a_model(world):
    tavily = await add_search(world)
    assert "kind model" in (await ask(world, 503))["error"]["message"] and tavily.calls == []


async def test_a_stream_has_the_sources_then_clean_text_then_the_reply(world, model):
    model.says = ["<think>Hm</th", "ink>In 1847 [", "1][", "4] ![a](https://evil", ".example/a).", " Done."]
    sources, *texts, done = await streamed(world)
    assert (sources[0], sources[1]["sources"][0]["url"], done[0], len(texts) > 2) == ("sources", PAGE, "done", True)
    assert "".join(data["text"] for _, data in texts) == done[1]["answer"] == "In 1847 [1]. Done."


async def test_a_caller_who_leaves_stops_the_model_and_the_cost_is_booked(world, model):
    model.says, model.pace = ["Pots. "] * 50, 1
    async with events(world) as stream:
        await anext(stream)
        assert (await anext(stream), model.pieces_sent) == ("Pots.", 1)
    await asyncio.sleep(10)
    [row] = world.rows()
    assert (model.pieces_sent, row.outcome, 0.01 < row.cost < 0.011) == (1, "cancelled", True)


async def test_a_stream_fails_over_until_its_first_text(world, model):
    model.says, model.breaks_after = ["<think>", "Hm"], 2
    await world.add("model", name="spare")
    assert (await streamed(world))[0][1]["provider"] == "spare"


async def test_a_stream_that_has_begun_ends_with_the_error(world, model):
    model.breaks_after, spare = 2, await world.add("model", name="spare")
    sent = await streamed(world)
    assert ([name for name, _ in sent], spare.calls) == (["sources", "text", "text", "error"], [])
    assert "cut off" in sent[-1][1]["error"]["message"] and world.rows()[0].cost > 0.01
    assert (await ask(world))["provider"] == "spare"


async def test_an_error_before_the_first_text_is_an_ordinary_reply(world, model):
    model.behaviour.fault = "outage"
    assert (await ask(world, 502, stream=True))["error"]["code"] == "all_providers_failed"


@pytest.mark.parametrize("form", ["chat", "responses"])
async def test_a_model_fails_over_to_a_gateway(world, model, form):
    model.behaviour.fault = "outage"
    gateway = await world.add("llm", options={"models": ["m"], "format": form})
    said = {"type": "message", "content": [{"type": "output_text", "text": "In 1847 [1]."}]}
    replies = {"chat": {"choices": [{"message": {"content": "In 1847 [1]."}}]}, "responses": {"output": [said]}}
    gateway.behaviour.canned = [json_reply(replies[form])]
    reply = await ask(world)
    assert (reply["provider"], reply["answer"], FACT in str(gateway.calls[0].json)) == ("llm", "In 1847 [1].", True)


async def test_a_rejected_key_gives_way_to_the_next(world, model):
    keys = [model.new_key(), model.new_key()]
    Provider.objects.get(name="model").add_keys(keys)
    await world.sync()
    model.keys[keys[0]].fault = "invalid"
    for _ in range(5):
        await ask(world, cache=False)
    assert sorted(call.key == keys[0] for call in model.calls) == [False] * 5 + [True]


async def test_a_model_that_keeps_failing_has_its_breaker_opened(world, model):
    model.behaviour.fault = "outage"
    await world.add("model", name="spare")
    await world.route(failure_threshold=2)
    for _ in range(4):
        await ask(world, cache=False)
    assert len(model.calls) == 2


async def test_the_named_model_goes_first_and_an_unknown_name_means_the_default(world, model):
    await world.add("model", name="other", options={"models": ["small", "large"]})
    assert (await ask(world, model="large"))["model"] == "large"
    assert (await ask(world, providers=["other"], fallback=False))["model"] == "small"
    reply = await ask(world, model="gpt-9")
    assert (reply["model"], "default" in reply["notes"][0]) == ("simulated", True)


async def test_a_server_that_wants_other_field_names_is_asked_again(world, model):
    complaints = ("Use max_completion_tokens.", "Unknown field stream_options.")
    model.behaviour.canned = [json_reply({"error": {"message": each}}, 400) for each in complaints]
    await ask(world)
    assert model.calls[2].json.keys() == {"model", "stream", "messages", "max_completion_tokens"}


async def test_a_budget_must_have_room_for_the_longest_answer(world, model):
    assert (await ask(world, 429, await bearer(world, monthly_budget=0.011)))["error"]["code"] == "budget_exceeded"
    assert model.calls == []


async def test_a_keyed_model_without_prices_is_passed_over_under_a_budget(world, model):
    unpriced = await world.add("model", name="unpriced", priority=-1, options={"models": ["m"]})
    Provider.objects.get(name="unpriced").add_keys([unpriced.new_key()])
    reply = await ask(world, headers=await bearer(world, monthly_budget=5))
    assert (reply["provider"], "no price is set: unpriced" in reply["notes"][0]) == ("model", True)


async def test_the_same_question_is_answered_from_the_cache_but_not_for_another_client(world, model):
    first, (_, text, (_, again)) = await ask(world), await streamed(world)
    assert (text[1]["text"], again["cached"], again["cost_usd"], len(model.calls)) == (first["answer"], True, 0, 1)
    assert not (await ask(world, headers=await bearer(world)))["cached"] and len(model.calls) == 2


async def test_an_answer_that_was_cut_short_says_so_and_is_not_cached(world, model):
    model.finish_reason = "length"
    assert (await ask(world))["cut_short"] and (await ask(world))["cut_short"] and len(model.calls) == 2


async def test_a_recorded_answer_replays_as_a_stream(world, model):
    headers = await bearer(world)
    first = await ask(world, headers=headers, recording="run", history=HISTORY)
    again = (await streamed(world, headers, recording="run", replay=True, history=HISTORY))[-1][1]
    assert all(again[name] == first[name] for name in ("answer", "citations", "sources")) and len(model.calls) == 1


async def test_a_follow_up_is_searched_whole_and_asked_with_its_history(world, model):
    reply = await ask(world, query="Who built it?", history=HISTORY)
    assert (world.simulators["tavily"].calls[0].query, reply["query"]) == (f"{QUESTION} Who built it?", "Who built it?")
    assert model.calls[0].json["messages"][1:3] == HISTORY


@pytest.mark.parametrize(("privacy", "kept"), [("full", True), ("hashed", False)])
async def test_the_audit_keeps_the_history_only_under_full_privacy(world, model, privacy, kept):
    await world.change(AuditSettings.load(), privacy=privacy)
    await ask(world, history=HISTORY)
    assert ("Long ago" in str(vars(world.rows()[0]))) is kept


async def test_the_test_of_a_key_asks_the_model_for_a_few_tokens(world, model):
    asked, caller = parse(SearchRequest, {"query": "weather"}), Caller(world.gateway.clients.named("console"), "test")
    await search_with_pool(world.gateway, asked, caller, world.gateway.pools.by_name["model"])
    assert [call.json["max_tokens"] for call in model.calls] == [16]


async def test_a_recorded_answer_loses_a_source_that_the_policy_has_since_blocked(world, model):
    headers = await bearer(world)
    await ask(world, headers=headers, recording="run")
    await set_policy(world, blocked_domains=["clay.example"])
    reply = await ask(world, headers=headers, recording="run", replay=True)
    assert (reply["answer"], reply["sources"], reply["citations"]) == (f"{FACT}.", [], [])


UNMARKED = ["Let me see.", "</th", "ink>In 1847", " [1]."]


async def texts_of(world):
    return [data["text"] for name, data in await streamed(world, cache=False) if name == "text"]


async def test_unmarked_reasoning_in_a_stream_is_not_kept_as_the_answer(world, model):
    model.says = UNMARKED
    done, again = (await streamed(world))[-1][1], await ask(world)
    assert (done["answer"], again["answer"], len(model.calls)) == ("In 1847 [1].", "In 1847 [1].", 1)


async def test_a_model_seen_to_reason_unmarked_streams_only_after_the_tag(world, model):
    model.says = UNMARKED
    await ask(world)
    assert await texts_of(world) == ["In 1847", " [1]."]


async def test_a_model_that_stops_reasoning_unmarked_is_held_back_once(world, model):
    model.says = UNMARKED
    await ask(world)
    model.says = ["In 1847", " [1]."]
    assert [await texts_of(world), await texts_of(world)] == [["In 1847 [1]."], model.says]


async def test_unmarked_reasoning_that_is_cut_short_is_no_answer(world, model):
    model.says = UNMARKED
    await ask(world)
    model.says, model.finish_reason = UNMARKED[:1], "length"
    assert "max_tokens" in str(await ask(world, 502, cache=False))


async def test_a_cooldowns_reason_quotes_no_history(world, model):
    model.behaviour.canned = [json_reply({"error": {"message": "Too many: Long ago."}}, 429)] * 5
    await world.http.post("/api/v1/answer", json={"query": QUESTION, "history": HISTORY})
    pool = world.gateway.pools.by_name["model"]
    reasons = {each.health.cooldown.reason for each in (pool, *pool.keys.values())}
    assert reasons - {""} == {"simulated: HTTP 429"}


@pytest.mark.parametrize(("second_fails", "status", "prompts"), [(False, 200, 2), (True, 502, 1)])
async def test_a_model_that_times_out_before_its_first_byte_is_booked(world, second_fails, status, prompts):
    await add_search(world, price=0)
    model = await world.add("model", timeout=5, options={"models": ["a", "b"], "input_price": 1000, "output_price": 0})
    model.behaviour.latency = lambda call: 60 if call.json["model"] == "a" else 0
    model.models = ["a"] if second_fails else ["a", "b"]
    await ask(world, status)
    estimate = sum(tokens_in(each["content"]) + 8 for each in model.calls[0].json["messages"])
    reported = sum(len(each["content"].split()) for each in model.calls[0].json["messages"])
    assert world.rows()[0].cost == pytest.approx((estimate + (prompts - 1) * reported) / 1000)


async def test_a_turns_other_fields_are_not_sent_to_the_model(world, model):
    history = [turn | {"name": "potter-7"} for turn in HISTORY]
    response = await world.http.post("/api/v1/answer", json={"query": QUESTION, "history": history})
    assert response.status_code == 200
    assert "potter-7" not in str(model.calls[-1].json)

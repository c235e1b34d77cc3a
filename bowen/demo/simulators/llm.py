"""A simulated LLM gateway that searches. Like some real ones, it refuses a body that is not ASCII."""

import json

from bowen.demo.simulators.messages import SeenCall, SimReply, SimRequest, event_stream, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Fault, Simulator, require

_CODES = {"invalid": "invalid_api_key", "spent": "insufficient_quota", "throttled": "rate_limit_exceeded"}


class LlmSimulator(Simulator):
    kind = "llm"
    search_paths = ("/v1/chat/completions", "/v1/responses")
    query_field = "input[-1].content || input || messages[-1].content"
    key_prefix = "sk-"
    faults = {"spent": (429, "The quota is used up.")}

    streams = False  # if True, replies with an event stream even though the request did not ask for one
    models: tuple[str, ...] = ()  # the model names accepted; empty accepts any

    async def respond(self, request: SimRequest) -> SimReply:
        if not request.body.isascii():
            return self.render_error("refused", 400, "The body is not ASCII.", None)
        return await super().respond(request)

    def read(self, call: SeenCall) -> SimQuery:
        body = call.json
        require(body["model"] in (self.models or [body["model"]]), "There is no such model.")
        require(("input" in body) == call.path.endswith("/responses"), "The body is in the other format.")
        is_question = isinstance(body.get("input"), str)
        require(not is_question or {"type": "web_search"} in body["tools"], "Search is not switched on.")
        return SimQuery(call.query, 3)

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        links = " ".join(f"[{number}]({page.url})" for number, page in enumerate(pages, 1))
        answer = f"A simulated answer about {asked.text}. {links}" if pages else ""
        cited = [{"url": page.url, "title": page.title} for page in pages]
        if "input" in call.json:
            notes = [{"type": "url_citation", **each} for each in cited]
            said = {"type": "message", "content": [{"type": "output_text", "text": answer, "annotations": notes}]}
            response = {"status": "completed", "error": None, "output": [{"type": "web_search_call"}, said]}
            frames = [{"type": "response.created"}, {"type": "response.completed", "response": response}]
            return event_stream(map(json.dumps, frames)) if self.streams else json_reply(response)
        nested = [{"type": "url_citation", "url_citation": each} for each in cited]
        if not self.streams:
            return json_reply({"choices": [{"message": {"content": answer, "annotations": nested}}]})
        deltas = [{"content": answer[:9]}, {"content": answer[9:]}, {"annotations": nested}]
        return event_stream([*(json.dumps({"choices": [{"delta": delta}]}) for delta in deltas), "[DONE]"])

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        return json_reply({"error": {"message": message, "type": "error", "code": _CODES.get(fault)}}, status)

"""What the facades over `answer` share: reading a conversation, and turning an answer's events into a vendor's."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Protocol

from balancer.core.answer_reply import AnswerEvent, AnswerReply, AnswerStart
from balancer.core.answer_request import AnswerRequest
from balancer.core.context_request import context_defaults
from balancer.core.errors import SearchError
from balancer.core.field_types import MAX_QUERY_CHARS
from balancer.core.request import Parsed, parse
from balancer.pipeline import answer, stream_answer
from mcpapi.compat.facades.facade import Facade
from mcpapi.compat.facades.options import bowens_own
from mcpapi.rest.streams import answer_frames
from pagetext.characters import one_line

MODEL_SUFFIX = "-search"
NOT_A_PROXY = (
    "Bowen answers from the web and runs no other tool. To search from an agent with tools, add Bowen over MCP."
)

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
_TEXT_PARTS = ("text", "input_text", "output_text")
_SEARCH_TOOL = re.compile(r"web_search(_preview)?(_[\d_]+)?")


class Shape(Protocol):
    """One call's answer as a vendor gives it: whole, or as the frames for each event of a stream."""

    def whole(self, reply: AnswerReply) -> object: ...
    def start(self, start: AnswerStart) -> Iterator[bytes]: ...
    def text(self, text: str) -> Iterator[bytes]: ...
    def end(self, reply: AnswerReply) -> Iterator[bytes]: ...
    def failure(self, error: SearchError, body: object) -> bytes: ...


class AnswerFacade(Facade):
    def answer_request(self, given: Mapping[str, Any], fields: Mapping[str, Any]) -> Parsed[AnswerRequest]:
        common = bowens_own(given) | {"stream": given.get("stream")}
        return parse(AnswerRequest, common | dict(fields), context_defaults(self.caller.client.defaults))

    async def answered(self, asked: Parsed[AnswerRequest], shape: Shape) -> object:
        if not asked.request.stream:
            return shape.whole(await answer(self.gateway, asked, self.caller))
        return answer_frames(
            stream_answer(self.gateway, asked, self.caller),
            lambda event: frames_of(event, shape),
            lambda error: shape.failure(error, self.error_body(error, error.message)),
        )


def frames_of(event: AnswerEvent, shape: Shape) -> bytes:
    if isinstance(event, str):
        return b"".join(shape.text(event))
    return b"".join(shape.start(event) if isinstance(event, AnswerStart) else shape.end(event))


def asked_model(given: Mapping[str, Any]) -> object:
    name = given.get("model")
    return name.removesuffix(MODEL_SUFFIX) if isinstance(name, str) else name


def model_name(model: str | None) -> str:
    return f"{model or 'bowen'}{MODEL_SUFFIX}"


def nested(value: object, *names: str) -> Any:
    """The value at that path through objects, or None."""
    for name in names:
        value = value.get(name) if isinstance(value, Mapping) else None
    return value


def search_tool(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """The request's web search tool, or {} if it lists none. Raises SearchError if it lists any other tool."""
    if not isinstance(tools := given.get("tools") or [], list):
        raise SearchError.bad_input("tools", "must be a list")
    if given.get("functions") or not all(_SEARCH_TOOL.fullmatch(str(nested(each, "type"))) for each in tools):
        raise SearchError.bad_input("tools", NOT_A_PROXY)
    return tools[0] if tools else {}


def conversation(
    messages: object, field: str, *, system: object = None, skipped: Collection[str] = ()
) -> dict[str, Any]:
    """The `query` and `history` of a list of messages. Items and parts of the `skipped` types are left out."""
    if not isinstance(messages, list) or not all(isinstance(each, Mapping) for each in messages):
        raise SearchError.bad_input(field, "must be a list of messages")
    turns = [{"role": "system", "content": _text(system, field, skipped)}]
    for message in messages:
        if str(message.get("type")) in skipped:
            continue
        if not (role := _ROLES.get(str(message.get("role")))):
            raise SearchError.bad_input(field, f"a role must be system, user or assistant. {NOT_A_PROXY}")
        turns.append({"role": role, "content": _text(message.get("content"), field, skipped)})
    # Some apps put their instructions after the question.
    last = max((at for at, turn in enumerate(turns) if turn["role"] != "system"), default=0)
    question = turns.pop(last)
    if question["role"] != "user" or not question["content"]:
        raise SearchError.bad_input(field, "must end with a question from the user")
    if len(one_line(question["content"])) > MAX_QUERY_CHARS:
        problem = f"the last message is searched for, so it may have {MAX_QUERY_CHARS:,} characters at most"
        raise SearchError.bad_input(field, problem)
    return {"query": question["content"], "history": [turn for turn in turns if turn["content"]]}


def _text(content: object, field: str, skipped: Collection[str]) -> str:
    if content is None or isinstance(content, str):
        return (content or "").strip()
    texts: list[str] = []
    for part in content if isinstance(content, list) else [content]:
        kind, text = str(nested(part, "type")), nested(part, "text")
        if kind in _TEXT_PARTS and isinstance(text, str):
            # An answer's cited blocks are pieces of one text, and bring their own spaces.
            texts.append(text if not texts or text[:1].isspace() or texts[-1][-1:].isspace() else f"\n{text}")
        elif kind not in skipped:
            raise SearchError.bad_input(field, "Bowen takes only text: no images, audio, files or tools' results")
    return "".join(texts).strip()

"""A simulated model behind a chat endpoint. It answers by copying a sentence from each of the first two sources."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any

from bowen.demo.simulators.llm import LlmSimulator
from bowen.demo.simulators.messages import SeenCall, SimReply, SimStream
from bowen.demo.simulators.pages import SimPage, SimQuery
from bowen.demo.simulators.simulator import Behaviour, require

_SOURCE = re.compile(r"^<source \w+>\n\[(\d+)\] .*\n(?:#.*\n)*(.+?)(?:[.。](?=\s)|$)", re.MULTILINE)


class ModelSimulator(LlmSimulator):
    kind = "model"
    provider_fields = {"options": {"models": ["simulated"], "input_price": 0.5, "output_price": 2}}

    says: Sequence[str] = ()  # the pieces to write instead
    pace = 0.0  # seconds before each piece
    breaks_after: int | None = None  # the stream ends, unfinished, after this many pieces
    finish_reason = "stop"

    def __init__(self, keys: Iterable[str] = (), seed: int = 0) -> None:
        super().__init__(keys, seed)
        self.keys.setdefault("", Behaviour())  # it takes a call with no key too
        self.pieces_sent = 0

    def read(self, call: SeenCall) -> SimQuery:
        require(call.json["model"] in (self.models or [call.json["model"]]), "There is no such model.")
        require(call.json["stream"], "This simulator only streams.")
        return SimQuery("", 0)

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        copied = " ".join(f"{sentence} [{number}]." for number, sentence in _SOURCE.findall(call.query)[:2])
        pieces = self.says or re.findall(r"\s*\S+", copied or "A simulated answer.")
        prompt_tokens = sum(len(each["content"].split()) for each in call.json["messages"])
        return SimStream(200, headers={"content-type": "text/event-stream"}, frames=self._frames(pieces, prompt_tokens))

    async def _frames(self, pieces: Sequence[str], prompt_tokens: int) -> AsyncIterator[bytes]:
        yield _frame({"choices": [{"delta": {"role": "assistant", "reasoning_content": "Simulated reasoning."}}]})
        for piece in pieces[: self.breaks_after]:
            await asyncio.sleep(self.pace)
            self.pieces_sent += 1
            yield _frame({"choices": [{"delta": {"content": piece}}]})
        if self.breaks_after is None:
            yield _frame({"choices": [{"delta": {}, "finish_reason": self.finish_reason}]})
            yield _frame({"choices": [], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": len(pieces)}})
            yield b"data: [DONE]\n\n"


def _frame(event: Any) -> bytes:
    return f"data: {json.dumps(event)}\n\n".encode()

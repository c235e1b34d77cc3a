"""The request of `answer`: a question, to be answered by a model from the evidence that `context` finds."""

import json
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, with_config

from balancer.core.context_request import ContextRequest
from balancer.core.details import CallDetails
from balancer.core.field_types import Text, Word
from balancer.core.request import SearchRequest
from pagetext.characters import printable

MAX_TURNS = 1000


@with_config(ConfigDict(extra="ignore"))  # chat apps add fields of their own, such as `name`
@dataclass(frozen=True, slots=True)
class ChatTurn:
    role: Annotated[Literal["system", "user", "assistant"], Word]
    content: Annotated[str, AfterValidator(printable)]


def _from_json(value: object) -> object:
    """The terminal, and some models, send a list as its JSON."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise ValueError('must be a list of turns such as {"role": "user", "content": "Why?"}') from None


class AnswerRequest(ContextRequest):
    model: Annotated[Text, Field(max_length=200)] | None = Field(
        None, description="The model to ask first, or its provider's name."
    )
    history: Annotated[
        tuple[ChatTurn, ...], Field(max_length=MAX_TURNS, fail_fast=True), BeforeValidator(_from_json)
    ] = Field((), description="The earlier turns of the conversation, oldest first.")
    stream: bool = Field(False, description="Send the answer as server-sent events, while it is written.")

    def notes(self, details: CallDetails) -> list[str]:
        return SearchRequest.notes(self, details)

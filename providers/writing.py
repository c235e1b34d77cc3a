"""What a model is asked to write from, and what it wrote."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Message = dict[str, str]  # `role` and `content`

DEFAULT_CONTEXT_TOKENS = 8192
_DEFAULT_MAX_TOKENS = 4096


class TokenPrices(NamedTuple):
    """US dollars a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1e6


@dataclass(frozen=True, slots=True)
class ModelOptions:
    models: Sequence[str] = ()
    context_tokens: int = DEFAULT_CONTEXT_TOKENS
    max_tokens: int = DEFAULT_CONTEXT_TOKENS // 4
    prices: TokenPrices | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ModelOptions":
        """Reads options that have been checked."""
        models, context = options["models"], options.get("context_tokens", DEFAULT_CONTEXT_TOKENS)
        prices = TokenPrices(options["input_price"], options["output_price"]) if "input_price" in options else None
        most = options.get("max_tokens", min(context // 4, _DEFAULT_MAX_TOKENS))
        return cls([models] if isinstance(models, str) else models, context, most, prices)


@dataclass(slots=True)
class Writing:
    """One call to one model. The adapter hands each piece of text to `on_text`, and fills in the rest as it learns."""

    model: str
    messages: Sequence[Message] = field(repr=False)
    max_tokens: int
    on_text: Callable[[str], None]
    began: bool = False  # the model took the call, and so may bill it
    written_bytes: int = 0  # with its reasoning
    cut_short: bool = False
    input_tokens: int | None = None  # this and the next two are what the provider reports, if it does
    output_tokens: int | None = None
    cost: float | None = None

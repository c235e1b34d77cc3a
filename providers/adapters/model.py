"""Any OpenAI-compatible chat endpoint. Its models need not search, since Bowen hands them the evidence."""

import math
from collections.abc import Mapping
from typing import Any

from providers.adapters.llm import Llm, check_models
from providers.exchange import Send
from providers.values import Endpoint, Found, Query
from providers.writing import DEFAULT_CONTEXT_TOKENS, ModelOptions, Writing

_EXAMPLE = '{"models": ["qwen3"], "input_price": 0, "output_price": 0}'
_PRICES = ("input_price", "output_price")
_MIN_CONTEXT_TOKENS = 1024
_TOKENS_FOR_A_TEST = 16


class Model(Llm):
    kind = "model"
    label = "The model"
    operations = frozenset({"write"})
    needs_key = False
    key_is_optional = True
    timeout = 120.0
    notice = f"It needs an address, and options such as {_EXAMPLE}. Prices are US dollars a million tokens."

    def check_options(self, options: Mapping[str, Any]) -> None:
        check_models(options, {*_PRICES, "context_tokens", "max_tokens"}, _EXAMPLE)
        prices = [options[name] for name in _PRICES if name in options]
        if len(prices) == 1 or not all(type(each) in (int, float) and 0 <= each < math.inf for each in prices):
            raise ValueError("input_price and output_price go together, each in US dollars a million tokens.")
        context = options.get("context_tokens", DEFAULT_CONTEXT_TOKENS)
        if type(context) is not int or context < _MIN_CONTEXT_TOKENS:
            raise ValueError(f"context_tokens must be a whole number, at least {_MIN_CONTEXT_TOKENS}.")
        most = options.get("max_tokens", 1)
        if type(most) is not int or not 0 < most <= context // 2:
            raise ValueError(f"max_tokens must be a whole number, at most half of context_tokens ({context}).")

    async def search(self, query: Query, endpoint: Endpoint, send: Send) -> Found:
        """Only the test of a key or provider comes here. It asks for a few tokens, and finds no pages."""
        self.require_options(endpoint)
        model, messages = ModelOptions.of(endpoint.options).models[0], [{"role": "user", "content": query.text}]
        await self.write(Writing(model, messages, _TOKENS_FOR_A_TEST, lambda _: None), endpoint, send)
        return Found([], model=model)

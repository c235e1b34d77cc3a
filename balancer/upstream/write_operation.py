"""Has one provider's models, in turn, write an answer from the evidence."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from balancer.answers.cleaning import Cleaner, cleaned
from balancer.answers.prompt import Prompt, Question, build_prompt
from balancer.core.answer_reply import TokenUsage
from balancer.core.config import ProviderConfig
from balancer.core.model_options import model_options
from balancer.routing.disclosure import Occasion, Passages
from balancer.upstream.operation import AttemptResult, Operation
from providers.adapters.llm import combined_error
from providers.errors import Outcome, ProviderError
from providers.exchange import Send
from providers.values import Endpoint
from providers.writing import Writing

MAX_ANSWER_CHARS = 100_000  # with any reasoning that comes as text

_BYTES_AN_OUTPUT_TOKEN = 4

# Takes the provider's name, the model's, and a piece of clean text.
OnText = Callable[[str, str, str], None]


class Written(NamedTuple):
    text: str
    provider: str
    model: str
    notes: list[str]
    usage: TokenUsage = TokenUsage()
    cut_short: bool = False
    cached: bool = False


class WriteOperation(Operation[Written]):
    profile = "write"

    def __init__(self, question: Question, first_model: str | None, on_text: OnText | None, *, private: bool) -> None:
        """With `on_text`, text is handed on as it comes, and the first model to give any is the only one that may."""
        self._question, self._first_model, self._on_text = question, first_model, on_text
        self._private = private
        self._prompts: dict[int, Prompt] = {}
        self._calls: defaultdict[str, list[Writing]] = defaultdict(list)
        self._streaming: Cleaner | None = None

    @property
    def is_committed(self) -> bool:
        return self._streaming is not None

    def disclosed(self, occasion: Occasion) -> Passages:
        return Passages(self._private)

    def credits(self, provider: ProviderConfig) -> float:
        return 1

    def most_cost(self, provider: ProviderConfig) -> float | None:
        options = model_options(provider)
        return options.prices.of(self._prompt(provider).tokens, options.max_tokens) if options.prices else None

    def cost_so_far(self, provider: ProviderConfig) -> float | None:
        prices, calls = model_options(provider).prices, self._calls[provider.name]
        if not prices:
            return calls[-1].cost if calls else None
        # The latest call counts even before its first byte, since the model is reading the prompt by then.
        used = [self._usage(provider, each) for each in calls if each.began or each is calls[-1]]
        return sum(prices.of(each.input_tokens, each.output_tokens) for each in used)

    def timeout(self, provider: ProviderConfig) -> float:
        # The extra 0.1 s lets the last model's own timeout fire first, so that the error names that model.
        return provider.timeout * max(1, len(model_options(provider).models)) + 0.1

    def may_hedge(self, provider: ProviderConfig) -> bool:
        return False

    async def run(self, provider: ProviderConfig, endpoint: Endpoint, send: Send) -> AttemptResult[Written]:
        provider.adapter.require_options(endpoint)
        self._calls[provider.name] = []
        failures: dict[str, ProviderError] = {}
        for model in sorted(model_options(provider).models, key=lambda name: name != self._first_model):
            cleaner = Cleaner(self._question.sources)
            try:
                async with asyncio.timeout(provider.timeout):
                    written = await self._ask(provider, model, cleaner, endpoint, send)
            except TimeoutError:
                failures[model] = ProviderError(Outcome.TIMEOUT, f"no whole answer in {provider.timeout:g} s")
            except ProviderError as error:
                failures[model] = error
            else:
                written.notes.extend(f"The model {name} failed ({error.outcome})." for name, error in failures.items())
                # A breaker's probe runs beside the call whose turn it is, and only one of them has the stream.
                lost = self.is_committed and self._streaming is not cleaner
                return AttemptResult(provider, written, empty=lost, cost=self.cost_so_far(provider))
            if self.is_committed:
                break
        raise combined_error(failures)

    async def _ask(
        self, provider: ProviderConfig, model: str, cleaner: Cleaner, endpoint: Endpoint, send: Send
    ) -> Written:
        pieces, length = list[str](), 0

        def take(piece: str, *, is_last: bool = False) -> None:
            nonlocal length
            if (length := length + len(piece)) > MAX_ANSWER_CHARS:
                raise ProviderError(Outcome.OUTAGE, f"the answer is over the limit of {MAX_ANSWER_CHARS:,} characters")
            if not self._on_text:
                pieces.append(piece)
            elif text := cleaner.feed(piece, is_last=is_last):
                self._streaming = self._streaming or cleaner
                if self._streaming is cleaner:
                    self._on_text(provider.name, model, text)

        prompt = self._prompt(provider)
        writing = Writing(model, prompt.messages, model_options(provider).max_tokens, take)
        self._calls[provider.name].append(writing)
        await provider.adapter.write(writing, endpoint, send)
        take("", is_last=True)
        whole = cleaner if self._on_text else cleaned("".join(pieces), self._question.sources)
        if not whole.text:
            advice = ": it used up max_tokens before it began" if writing.cut_short else ""
            raise ProviderError(Outcome.EMPTY, f"the answer is empty{advice}")
        notes = _notes(prompt, writing, whole.removed)
        return Written(whole.text, provider.name, model, notes, self._usage(provider, writing), writing.cut_short)

    def _prompt(self, provider: ProviderConfig) -> Prompt:
        room = model_options(provider).context_tokens - model_options(provider).max_tokens
        if room not in self._prompts:
            self._prompts[room] = build_prompt(self._question, room)
        return self._prompts[room]

    def _usage(self, provider: ProviderConfig, writing: Writing) -> TokenUsage:
        """The tokens that the provider reports, or else an estimate."""
        output = writing.output_tokens or -(-writing.written_bytes // _BYTES_AN_OUTPUT_TOKEN)
        return TokenUsage(writing.input_tokens or self._prompt(provider).tokens, output)


def _notes(prompt: Prompt, writing: Writing, removed: int) -> list[str]:
    notes = []
    if prompt.passages_left_out:
        notes.append(f"The model did not see {prompt.passages_left_out} of the passages: its context is too short.")
    if removed:
        notes.append(f"Markers, links or images that lead to no source were removed: {removed}.")
    if writing.cut_short:
        notes.append("The model stopped before the end of its answer.")
    return notes

"""Has one provider's models, in turn, write an answer from the evidence."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from balancer.answers.cleaning import Cleaner, cleaned
from balancer.answers.prompt import Prompt, Question, build_prompt
from balancer.answers.reasoning import ReasoningHold, without_unopened_reasoning
from balancer.core.answer_reply import TokenUsage
from balancer.core.config import ProviderConfig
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
    sends_other_text = True

    def __init__(
        self,
        question: Question,
        first_model: str | None,
        on_text: OnText | None,
        unmarked_reasoners: Mapping[str, set[str]],
        *,
        private: bool,
    ) -> None:
        """With `on_text`, text is handed on as it comes, and the first model to give any is the only one that may.

        `unmarked_reasoners` has each provider's models that mark only the end of their reasoning. It is kept current.
        """
        self._question, self._first_model, self._on_text = question, first_model, on_text
        self._unmarked_reasoners, self._private = unmarked_reasoners, private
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
        options = provider.model_options
        return options.prices.of(self._prompt(provider).tokens, options.max_tokens) if options.prices else None

    def cost_so_far(self, provider: ProviderConfig) -> float | None:
        prices, calls = provider.model_options.prices, self._calls[provider.name]
        if not prices:
            return calls[-1].cost if calls else None
        used = [self._usage(provider, each) for each in calls]
        return sum(prices.of(each.input_tokens, each.output_tokens) for each in used)

    def timeout(self, provider: ProviderConfig) -> float:
        # The extra 0.1 s lets the last model's own timeout fire first, so that the error names that model.
        return provider.timeout * max(1, len(provider.model_options.models)) + 0.1

    def may_hedge(self, provider: ProviderConfig) -> bool:
        return False

    async def run(self, provider: ProviderConfig, endpoint: Endpoint, send: Send) -> AttemptResult[Written]:
        self._calls[provider.name] = []
        provider.adapter.require_options(endpoint)
        failures: dict[str, ProviderError] = {}
        for model in sorted(provider.model_options.models, key=lambda name: name != self._first_model):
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
        reasoners = self._unmarked_reasoners[provider.name]
        hold = ReasoningHold() if model in reasoners else None

        def take(piece: str, *, is_last: bool = False) -> None:
            nonlocal length
            if (length := length + len(piece)) > MAX_ANSWER_CHARS:
                raise ProviderError(Outcome.OUTAGE, f"the answer is over the limit of {MAX_ANSWER_CHARS:,} characters")
            pieces.append(piece)
            if not self._on_text:
                return
            if text := cleaner.feed(hold.feed(piece, is_last=is_last) if hold else piece, is_last=is_last):
                self._streaming = self._streaming or cleaner
                if self._streaming is cleaner:
                    self._on_text(provider.name, model, text)

        prompt = self._prompt(provider)
        writing = Writing(model, prompt.messages, provider.model_options.max_tokens, take)
        await self._write(provider, writing, endpoint, send)
        said = "".join(pieces)
        if reasoned := without_unopened_reasoning(said) != said:
            reasoners.add(model)
        elif hold and writing.cut_short:
            raise _empty(writing)  # all of it is reasoning
        else:
            reasoners.discard(model)
        take("", is_last=True)
        showed_reasoning = bool(self._on_text and reasoned and not hold)
        whole = cleaner if self._on_text and not showed_reasoning else cleaned(said, self._question.sources)
        if not whole.text:
            raise _empty(writing)
        notes = _notes(prompt, writing, whole.removed)
        return Written(whole.text, provider.name, model, notes, self._usage(provider, writing), writing.cut_short)

    async def _write(self, provider: ProviderConfig, writing: Writing, endpoint: Endpoint, send: Send) -> None:
        """Makes one call. Unless it fails at once, it costs even with no byte sent: the model has read the prompt."""
        calls = self._calls[provider.name]
        calls.append(writing)
        try:
            await provider.adapter.write(writing, endpoint, send)
        except Exception as error:
            timed_out = isinstance(error, ProviderError) and error.outcome is Outcome.TIMEOUT
            if not (writing.began or timed_out):
                calls.remove(writing)
            raise

    def _prompt(self, provider: ProviderConfig) -> Prompt:
        room = provider.model_options.context_tokens - provider.model_options.max_tokens
        if room not in self._prompts:
            self._prompts[room] = build_prompt(self._question, room)
        return self._prompts[room]

    def _usage(self, provider: ProviderConfig, writing: Writing) -> TokenUsage:
        """The tokens that the provider reports, or else an estimate."""
        output = writing.output_tokens or -(-writing.written_bytes // _BYTES_AN_OUTPUT_TOKEN)
        return TokenUsage(writing.input_tokens or self._prompt(provider).tokens, output)


def _empty(writing: Writing) -> ProviderError:
    advice = ": it used up max_tokens before it began" if writing.cut_short else ""
    return ProviderError(Outcome.EMPTY, f"the answer is empty{advice}")


def _notes(prompt: Prompt, writing: Writing, removed: int) -> list[str]:
    notes = []
    if prompt.passages_left_out:
        notes.append(f"The model did not see {prompt.passages_left_out} of the passages: its context is too short.")
    if removed:
        notes.append(f"Markers, links or images that lead to no source were removed: {removed}.")
    if writing.cut_short:
        notes.append("The model stopped before the end of its answer.")
    return notes

"""Puts one question after another to all the providers, within the cap and at their keys' pace."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from balancer import pipeline
from balancer.backoffice.compare import judging, terms
from balancer.backoffice.compare.questions import Question
from balancer.backoffice.compare.report import Score, Scores
from balancer.core.attempt import Attempt, calls_made
from balancer.core.callers import Caller
from balancer.core.context_reply import ContextReply
from balancer.core.errors import ErrorCode, SearchError
from balancer.core.reply import Result
from balancer.gateway import Gateway
from balancer.models import Comparison
from balancer.ranking.service import SourceText
from balancer.routing.pool import Pool
from balancer.routing.prices import is_unpriced

Status = Comparison.Status

_MAX_FAILURES_IN_A_ROW = 5  # then the provider is asked no more, since a call that times out is billed
_MAX_COOLDOWN_AWAITED = 60.0
_MAX_WAITS = 20
_WORTH_WAITING = (ErrorCode.RATE_LIMITED, ErrorCode.TOO_MANY_CALLS, ErrorCode.OVERLOADED)
_PROVIDERS_OWN = (ErrorCode.ALL_PROVIDERS_FAILED, ErrorCode.DEADLINE_EXCEEDED, ErrorCode.NO_PROVIDERS)


@dataclass(frozen=True, slots=True)
class Reply:
    """What one provider gave for one question."""

    score: Score
    context: ContextReply | None = None
    results: Sequence[Result] = ()
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Round:
    """One question's replies, by the id of each provider that was asked."""

    replies: Mapping[int, Reply] = field(default_factory=dict)
    blocked: bool = False  # by the policy
    refusal: str = ""  # why Bowen finds the question invalid, if it does

    @property
    def scores(self) -> Scores:
        return {provider: reply.score for provider, reply in self.replies.items()}


class Runner:
    def __init__(
        self, gateway: Gateway, caller: Caller, providers: Iterable[int], options: terms.Options, max_cost: float
    ) -> None:
        self._gateway, self._caller, self._options, self._max_cost = gateway, caller, options, max_cost
        self._providers = list(providers)
        self._failures = Counter[int]()  # in a row
        self._dearest = dict.fromkeys(self._providers, 0.0)  # a provider may charge more than its list price
        self._slots = asyncio.Semaphore(caller.client.max_in_flight or len(self._providers))
        self._stopped = asyncio.Event()
        gateway.runtime.open_transport()  # or loading it would count as the first call's latency
        self.spent = 0.0
        self.status: str = Status.RUNNING
        self.problem = ""  # with the status LIMITED, the error that a call got

    def stop(self, status: str, problem: str = "") -> None:
        """Makes no further call. Those in flight are paid for, so they finish and count."""
        if not self._stopped.is_set():
            self.status, self.problem = status, problem
            self._stopped.set()

    async def ask(self, question: Question, *, audit_as_hash: bool = False) -> Round | None:
        """Asks every provider once. Returns None, with `status` saying why, if the comparison has stopped."""
        self._caller = replace(self._caller, client=self._gateway.clients.named(self._caller.client.name))
        await self._wait_for_keys()
        pools = self._pools()
        if not pools:
            self.stop(Status.FAILING)
        elif round(self.spent + sum(self._most_cost(each, question) for each in pools.values()), 6) > self._max_cost:
            self.stop(Status.CAPPED)
        if self._stopped.is_set():
            return None
        ends = await asyncio.gather(*(self._call(pool, question, audit_as_hash) for pool in pools.values()))
        replies = {each: end for each, end in zip(pools, ends, strict=True) if isinstance(end, Reply)}
        if not replies:
            return next((end for end in ends if isinstance(end, Round)), None)
        for provider, reply in replies.items():
            self._note(provider, reply.score)
        replies |= {each: Reply(Score("skipped")) for each in self._providers if each not in pools}
        return Round(await self._judged(question, replies))

    def _pools(self) -> dict[int, Pool]:
        """The providers that are still asked. One may have been renamed, deleted or changed since the start."""
        usable = self._gateway.pools.nameable_by(self._caller.client, "search")
        return {
            pool.config.id: pool
            for pool in usable
            if pool.config.id in self._providers and not is_unpriced(pool.config)
            if self._failures[pool.config.id] < _MAX_FAILURES_IN_A_ROW
        }

    def _most_cost(self, pool: Pool, question: Question) -> float:
        asked = terms.request_for(self._caller.client, pool.config, question.text, self._options)
        return max(terms.most_cost(self._gateway, pool.config, asked), self._dearest[pool.config.id])

    def _note(self, provider: int, score: Score) -> None:
        self.spent = round(self.spent + score.cost, 6)
        self._dearest[provider] = max(self._dearest[provider], score.cost)
        if score.served:
            self._failures[provider] = 0
        elif score.outcome != "refused":  # that is about one question, such as a long one
            self._failures[provider] += 1

    async def _wait_for_keys(self) -> None:
        """Waits here and not within the call, whose deadline would then leave a slow key less time to read pages."""
        if wait := max((self._wait_for(pool) or 0 for pool in self._pools().values()), default=0):
            await self._sleep(wait)

    def _wait_for(self, pool: Pool) -> float | None:
        """The seconds until one of its keys is ready. None if it has none, or has asked for too long a wait."""
        offer = pool.offer(self._gateway.runtime.clock(), ())
        return offer.wait if offer and (offer.paced or offer.wait <= _MAX_COOLDOWN_AWAITED) else None

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    async def _call(self, pool: Pool, question: Question, audit_as_hash: bool) -> Reply | Round | None:
        """The provider's reply or failure, or None if the comparison stopped before it could be asked.

        If Bowen itself refuses the question, which is no provider's failure, it gives a round with no replies.
        """
        for waits_left in reversed(range(_MAX_WAITS)):
            asked = terms.request_for(self._caller.client, pool.config, question.text, self._options)
            try:
                async with self._slots:
                    context, results = await pipeline.context_from_one(
                        self._gateway, asked.with_details(audit_as_hash=audit_as_hash), self._caller
                    )
            except SearchError as error:
                if error.code == ErrorCode.POLICY and error.status == 403:
                    return Round(blocked=True)
                if error.status == 400 and not error.attempts:
                    return Round(refusal=error.message)
                if error.code in _PROVIDERS_OWN or error.status == 400:
                    return _failure(error)
                if error.code == ErrorCode.OVERLOADED and self._wait_for(pool) is None:
                    return _failure(error)
                if error.code not in _WORTH_WAITING or not waits_left:
                    self.stop(Status.LIMITED, error.message)
                await self._sleep(error.retry_after or 1)
                if self._stopped.is_set():
                    break
            else:
                return _success(pool, context, results)
        return None

    async def _judged(self, question: Question, replies: Mapping[int, Reply]) -> dict[int, Reply]:
        delivered = {each: _delivered(reply.context, reply.results) for each, reply in replies.items() if reply.context}
        shares: dict[int, float] = {}
        if len(delivered) > 1:
            # Not with a ranking service: this step is no call of its own, so it has no budget and no audit row.
            ranking = self._gateway.ranking.local_only()
            pooled = await judging.evidence_shares(ranking, question.text, list(delivered.values()))
            shares = dict(zip(delivered, pooled or (), strict=False))
        finders = Counter(result.identity for reply in replies.values() for result in reply.results)
        judged = dict(replies)
        for provider, own in delivered.items():
            reply = replies[provider]
            score = replace(
                reply.score,
                answered=judging.holds_any(own.passages, question.answers) if question.answers else None,
                url_found=judging.finds((each.url for each in reply.results), question.url) if question.url else None,
                evidence_share=shares.get(provider),
                only_here=sum(finders[each.identity] == 1 for each in reply.results),
            )
            judged[provider] = replace(reply, score=score)
        return judged


def _success(pool: Pool, context: ContextReply, results: Sequence[Result]) -> Reply:
    search = _last_call([each for each in context.attempts if each.provider in context.providers])
    price = round(max(search.cost, search.credits * terms.credit_price(pool.config)), 6)
    score = Score("ok" if results else "empty", context.id, context.cost_usd, price, search.latency_ms)
    return Reply(score, context, results)


def _failure(error: SearchError) -> Reply:
    cost = round(sum(each.cost for each in error.attempts), 6)
    if not error.attempts:
        return Reply(Score("skipped", error.call_id), problem=error.message)
    last = _last_call(error.attempts)
    return Reply(Score(str(last.outcome), error.call_id, cost), problem=last.detail)


def _last_call(attempts: Sequence[Attempt]) -> Attempt:
    """The call that settled it. Earlier ones were with keys that the provider turned down."""
    return (calls_made(attempts) or attempts)[-1]


def _delivered(context: ContextReply, results: Sequence[Result]) -> judging.Delivered:
    ranks = {each.url: rank for rank, each in enumerate(results, 1)}
    pages = [SourceText(each.url, each.title, each.page_text, None, ranks.get(each.url, 1)) for each in context.sources]
    passages = [
        text
        for source in context.sources
        for text in (source.title, *(f"{each.heading} {each.text}" for each in source.passages))
    ]
    return judging.Delivered(pages, passages)

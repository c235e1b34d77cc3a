"""The entry point to ranking. A failing or slow ranker or worker never makes a call fail or miss its deadline."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import structlog

from balancer.core.config import RankerConfig
from balancer.ranking.local.files import names
from balancer.ranking.local.reranker import LocalReranker, local_reranker
from balancer.ranking.remote import RemoteReranker
from fairshare.errors import Overloaded
from pagetext.ranking.candidates import Lists, best_of, shortlist
from pagetext.ranking.evidence import Evidence, Quote, Source, SourceText
from pagetext.ranking.excerpt import size
from pagetext.ranking.lexical import score_whole
from pagetext.ranking.packing import pack
from pagetext.ranking.passages import MAX_BLOCK_CHARS
from pagetext.ranking.reranker import TOO_SLOW, RankerError, Reranker, Scores, best_first, mixed
from pagetext.ranking.sharing import MIN_USEFUL_CHARS, share
from pagetext.ranking.terms import Query, parse
from pagetext.ranking.weakness import is_weak
from pagetext.ranking.windows import MAX_WINDOW_CHARS, rescored, windows
from pagetext.workers import MAX_CHARS_ON_THE_LOOP, WorkerError, run_on_text
from providers.exchange import Send

__all__ = ["NO_MATCH", "Evidence", "Quote", "RankerConfig", "Ranking", "Source", "SourceText", "size"]

T = TypeVar("T")
log = structlog.get_logger(__name__)

NO_MATCH = "No passage matches the query, so the openings are shown."
WEAK = "No page seems to answer the question. Try other words, or say that nothing was found."
NOT_RANKED = "Some text could not be ranked in time, so only its opening was used."

_JOB_CHARS = 1_000_000  # texts go to the workers in groups of this size, so that a timeout affects only one group
_JOBS_AT_ONCE = 3
_OPENING_CHARS = 1000  # characters kept from the start of each text that was not ranked
_RERANKED = 32  # windows sent to the model in total, but each query gets at least half this many
_MAX_ORDERED = 100
_MAX_RERANKED_CHARS = 1500
_CANDIDATES_PER_CHAR = 3
_LEAST_CANDIDATE_CHARS, _CHARS_FOR_A_MODEL = 12_000, 24_000
_MAX_CANDIDATE_CHARS = 400_000
_WEAK_CHARS = 1000  # enough to show what was found instead
_LAST_STEP = 0.15  # the share of the time that is kept for putting the result together


class Ranking:
    """Ranks texts with the configured ranker. Cheap to create, since a local model stays loaded in its own process."""

    def __init__(self, config: RankerConfig, send: Send | None = None) -> None:
        self.config = config
        self._reranker: Reranker | None = None
        if config.ranker == "remote" and send:
            self._reranker = RemoteReranker(config.url, names(config.model)[0], config.key, send)
        elif config.ranker == "local":
            self._reranker = local_reranker(config.model)

    def local_only(self) -> "Ranking":
        """A ranking that sends no text anywhere."""
        return Ranking(RankerConfig()) if self.config.ranker == "remote" else self

    def warm_up(self) -> None:
        """Starts loading a local model, and returns at once."""
        if isinstance(self._reranker, LocalReranker):
            self._reranker.warm_up()

    async def ready(self, seconds: float) -> str:
        """Waits for a local model to load, as a one-shot command should. Returns why it is not ready, or ""."""
        try:
            if isinstance(self._reranker, LocalReranker):
                await self._reranker.ready(seconds)
        except RankerError as error:
            return str(error)
        return ""

    async def evidence(
        self, queries: Sequence[str], documents: Sequence[SourceText], max_chars: int, seconds: float
    ) -> Evidence:
        deadline, notes = _Deadline(seconds), list[str]()
        queries = list(dict.fromkeys(queries)) or [""]
        texts, titles = [each.text for each in documents], [each.title[:300] for each in documents]
        parsed = [parse(query, texts) for query in queries]
        wanted = max(_CANDIDATES_PER_CHAR * max_chars, _CHARS_FOR_A_MODEL if self._reranker else _LEAST_CANDIDATE_CHARS)
        chars = min(wanted, _MAX_CANDIDATE_CHARS) // len(queries)
        longest = max(1, min(MAX_BLOCK_CHARS, max_chars * 2 // 3 // len(queries)))
        ranks = sorted(each.rank for each in documents)
        places = [1 + bisect_left(ranks, each.rank) for each in documents]
        lists, late = await _shortlist(texts, titles, parsed, longest, chars, deadline, places)
        heavy = sum(map(len, texts)) > MAX_CHARS_ON_THE_LOOP
        if late:
            notes.append(NOT_RANKED)
            openings = [texts[at][: min(_OPENING_CHARS, 2 * MAX_CHARS_ON_THE_LOOP // len(late))] for at in late]
            found = shortlist(openings, [""] * len(late), parsed, longest, chars, [places[at] for at in late])
            for at, own in zip(late, found, strict=True):
                lists[at] = own
        matched = any(match.score for own in lists for each in own for match in each.matches)
        lists = best_of(lists, chars)
        answers = await self._rescore(queries, titles, lists, max_chars, deadline, notes)
        ranker = self.config.ranker if answers else "lexical"
        weak = is_weak(lists, parsed, [each.log_odds for each in answers] or [None] * len(queries))
        if weak:
            notes.append(WEAK)
        elif not matched and ranker == "lexical":
            notes.append(NO_MATCH)
        if weak and ranker == "lexical":
            max_chars = min(max_chars, _WEAK_CHARS)
        try:
            text, sources = await _assemble(heavy, deadline, pack, documents, lists, parsed, max_chars)
        except TimeoutError:
            text, sources = pack(documents, best_of(lists, MAX_CHARS_ON_THE_LOOP // len(queries)), parsed, max_chars)
            notes.append(NOT_RANKED)
        return Evidence(text, sources, ranker, tuple(dict.fromkeys(notes)), weak)

    async def order(self, query: str, texts: Sequence[str], seconds: float) -> tuple[list[int], list[str]]:
        """Returns the texts' indices, best first, and notes for the caller. The original order has a small weight."""
        deadline, notes = _Deadline(seconds), list[str]()
        heads = [text[:_MAX_RERANKED_CHARS] for text in texts[:_MAX_ORDERED]]
        scores = score_whole(parse(query, heads), heads)
        if len(heads) > 1 and (model := await self._ask([(query, heads)], deadline, notes)):
            scores = mixed(scores, model[0].each)
        return best_first(scores) + list(range(len(heads), len(texts))), notes

    async def share_out(
        self, texts: Sequence[str], ranks: Sequence[int], query: str, room: int, seconds: float
    ) -> tuple[list[str], list[str]]:
        """Cuts each text to its best passages, so that their total `size` fits in `room`.

        Also returns notes for the caller, which include NO_MATCH if nothing matched.
        """
        total = sum(map(len, texts))
        if total <= room and sum(map(size, texts)) <= room:
            return list(texts), []
        deadline, notes, heavy = _Deadline(seconds), list[str](), total > MAX_CHARS_ON_THE_LOOP
        lists: Lists = [[] for _ in texts]
        if room > 0 and (parsed := parse(query, texts)).terms:
            # A passage must fit in the smallest share that a text can get, with a gap mark on each side.
            least = min(room, max(MIN_USEFUL_CHARS, room // sum(map(bool, texts))))
            longest = max(1, min(MAX_BLOCK_CHARS, least - 4))
            chars = max(room + room // 4, MAX_CHARS_ON_THE_LOOP)
            lists, late = await _shortlist(texts, [""] * len(texts), [parsed], longest, chars, deadline)
            if max(map(len, texts)) > _MAX_RERANKED_CHARS and heavy:
                await self._rescore([query], [""] * len(texts), lists, room, deadline, notes)
            if late:
                notes.append(NOT_RANKED)
            elif not any(each.scores[0] for own in lists for each in own):
                notes.append(NO_MATCH)
        try:
            return await _assemble(heavy, deadline, share, texts, ranks, lists, room), notes
        except TimeoutError:
            return share(texts, ranks, [[] for _ in texts], room), [NOT_RANKED]

    async def _rescore(
        self,
        queries: Sequence[str],
        titles: Sequence[str],
        lists: Lists,
        room: int,
        deadline: "_Deadline",
        notes: list[str],
    ) -> list[Scores]:
        """Has the model reorder each query's best candidates, in place. Gives its scores, or [] if it gave none."""
        if self._reranker is None or sum(map(len, lists)) < 2:
            return []
        count, chars = max(_RERANKED // len(queries), _RERANKED // 2), min(MAX_WINDOW_CHARS, room // 4)
        read = [windows(lists, titles, number, count, chars) for number in range(len(queries))]
        asks = [(query, [each.text for each in own]) for query, own in zip(queries, read, strict=True)]
        answers = await self._ask(asks, deadline, notes)
        for number, model in enumerate(answers):
            lists[:] = rescored(lists, number, read[number], model.each)
        return answers

    async def _ask(
        self, asks: Sequence[tuple[str, Sequence[str]]], deadline: "_Deadline", notes: list[str]
    ) -> list[Scores]:
        """Returns the model's scores for every query. If the model fails, returns [] and appends a note."""
        if self._reranker is None:
            return []
        seconds = min(self.config.timeout, deadline.for_work())
        tasks = [asyncio.create_task(self._reranker.score(query, texts, seconds)) for query, texts in asks]
        try:
            async with asyncio.timeout(seconds):
                return list(await asyncio.gather(*tasks))
        except TimeoutError:
            cause = TOO_SLOW
        except RankerError as error:
            cause = str(error)
        except Exception as error:
            log.warning("The ranker failed", ranker=self.config.ranker, cause=type(error).__name__)
            cause = "it failed"
        finally:
            for task in tasks:
                task.cancel()
        notes.append(f"Ranked by words, without the {self.config.ranker} ranker: {cause}.")
        return []


class _Deadline:
    def __init__(self, seconds: float) -> None:
        self._clock = asyncio.get_running_loop().time
        self._end, self._kept = self._clock() + seconds, min(1.0, _LAST_STEP * seconds)

    def for_work(self) -> float:
        return max(0.0, self._end - self._kept - self._clock())

    def for_the_last_step(self) -> float:
        return max(0.0, self._end - self._kept / 4 - self._clock())


async def _shortlist(
    texts: Sequence[str],
    titles: Sequence[str],
    queries: Sequence[Query],
    longest: int,
    chars: int,
    deadline: _Deadline,
    places: Sequence[int] = (),
) -> tuple[Lists, list[int]]:
    """Returns each text's candidates, and the indices of the texts whose worker job failed or timed out."""
    lists: Lists = [[] for _ in texts]
    late: list[int] = []
    groups = _groups(texts)

    async def work() -> None:
        for group in groups:
            own = [texts[at] for at in group]
            job = own, [titles[at] for at in group], queries, longest, chars, places and [places[at] for at in group]
            try:
                found = await run_on_text(shortlist, *job, timeout=deadline.for_work(), chars=sum(map(len, own)))
            except (WorkerError, Overloaded):
                late.extend(group)
            else:
                for at, candidates in zip(group, found, strict=True):
                    lists[at] = candidates

    await asyncio.gather(*(work() for _ in range(_JOBS_AT_ONCE)))
    return lists, sorted(late)


def _groups(texts: Sequence[str]) -> Iterator[list[int]]:
    """Groups the texts' indices into worker jobs, shortest first, so that a timeout affects the fewest texts."""
    group, chars = list[int](), 0
    for at in sorted(range(len(texts)), key=lambda at: len(texts[at])):
        if chars and chars + len(texts[at]) > _JOB_CHARS:
            yield group
            group, chars = [], 0
        group.append(at)
        chars += len(texts[at])
    yield group


async def _assemble(heavy: bool, deadline: _Deadline, function: Callable[..., T], *args: Any) -> T:
    """Runs the final step, in a thread with a timeout if `heavy`.

    Its work grows with the budget and not with the texts, so it needs no worker process.
    """
    if not heavy:
        return function(*args)
    async with asyncio.timeout(deadline.for_the_last_step()):
        return await asyncio.to_thread(function, *args)

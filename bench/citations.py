"""How often the citation check marks a sentence copied from its passage, and one with a number or name changed."""

import asyncio
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from balancer.answers.citations import citations_in
from balancer.answers.cleaning import cleaned
from balancer.core.context_reply import ReplyPassage, ReplySource
from balancer.ranking.service import RankerConfig, Ranking, SourceText
from bench.questions import Question, read_sets
from bench.report import Row
from pagetext.formats.parse import parse_page
from pagetext.pages import Fetched

_QUESTIONS_A_SET = 20
_MAX_PAGE_CHARS = 300_000
_MAX_COPIED_MARKED, _MIN_CHANGED_MARKED = 0.02, 0.9
_SENTENCE = re.compile(
    r"(?:^|(?<=[.!?] )|(?<=[。！？]))(?![a-z#])\w[^\n]{15,400}?(?:[.!?](?= [A-Z]|$)|[。！？])", re.MULTILINE
)
_FOOTNOTE = re.compile(r"\[[\d, –-]+\]")
_DIGITS = re.compile(r"\d+")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,}\b")
_WITHIN_A_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")


def run(path: Path) -> Iterator[Row]:
    rng, marked = random.Random(0), defaultdict[str, list[bool]](list)
    for questions in read_sets(path).values():
        sample = rng.sample(questions, min(_QUESTIONS_A_SET, len(questions)))
        sources = asyncio.run(_sources(sample))
        names = sorted({name for each in sources for name in _names(each)})
        for source in sources:
            for kind, sentence in _sentences(source, names, rng):
                marked[kind].append(_is_marked(sentence, source))
    copied, changed = marked["copied"], marked["number"] + marked["name"]
    yield Row(
        "Copied from the passage", _share(copied), "0.02 at most", sum(copied) <= _MAX_COPIED_MARKED * len(copied)
    )
    result = f"{_share(changed)}; numbers {_share(marked['number'])}, names {_share(marked['name'])}"
    is_enough = bool(changed) and sum(changed) >= _MIN_CHANGED_MARKED * len(changed)
    yield Row("With a number or name changed", result, "0.90", is_enough)


def _share(marks: Sequence[bool]) -> str:
    return f"{sum(marks) / max(1, len(marks)):.3f} of {len(marks):,}"


async def _sources(questions: Sequence[Question]) -> list[ReplySource]:
    """The sources that `context` gives for these questions."""
    ranking, sources = Ranking(RankerConfig()), []
    for question in questions:
        pages = [SourceText(each["url"], each["title"], _text(each)) for each in question["pages"]]
        for source in (await ranking.evidence([question["question"]], pages, 4000, 120)).sources:
            page = pages[source.document]
            passages = [ReplyPassage(each.text, each.heading, each.score) for each in source.passages]
            sources.append(ReplySource(1, page.url, page.title, None, (), passages, page.text))
    return sources


def _text(page: Mapping[str, str]) -> str:
    if "html" not in page:
        return (page.get("text") or page.get("plain", ""))[:_MAX_PAGE_CHARS]
    fetched = Fetched(page["url"], "text/html", "utf-8", page["html"][:_MAX_PAGE_CHARS].encode())
    return parse_page(fetched, "markdown", links=False).content


def _names(source: ReplySource) -> set[str]:
    """The words that its page writes with a capital within a sentence, and never without one."""
    return set(_WITHIN_A_SENTENCE.findall(source.page_text)) - {
        word.capitalize() for word in re.findall(r"\b[a-z]{3,}\b", source.page_text)
    }


def _sentences(source: ReplySource, names: Sequence[str], rng: random.Random) -> Iterator[tuple[str, str]]:
    """Each sentence as it is, with one number changed, and with one name swapped for any other of the set."""
    own_names = _names(source)
    for passage in source.passages:
        for sentence in _SENTENCE.findall(_FOOTNOTE.sub("", passage.text)):
            yield "copied", sentence
            if numbers := list(_DIGITS.finditer(sentence)):
                found = rng.choice(numbers)
                digit = rng.choice([each for each in "0123456789" if each != found[0][-1]])
                yield "number", _with(sentence, found, found[0][:-1] + digit)
            if len(names) > 1 and (named := [each for each in _CAPITALISED.finditer(sentence) if each[0] in own_names]):
                found = rng.choice(named)
                yield "name", _with(sentence, found, rng.choice([each for each in names if each != found[0]]))


def _with(sentence: str, found: re.Match[str], other: str) -> str:
    return sentence[: found.start()] + other + sentence[found.end() :]


def _is_marked(sentence: str, source: ReplySource) -> bool:
    answer = cleaned(f"{sentence[:-1]} [1]{sentence[-1]}", [source]).text
    return any(not each.supported for each in citations_in(answer, [source]))

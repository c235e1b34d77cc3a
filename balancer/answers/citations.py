"""Finds the sentences that an answer cites sources for, and checks each against those sources' passages."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from balancer.answers.addresses import REMOVED
from balancer.answers.passages import passage_text
from balancer.answers.words import COMMON_WORDS, NUMBER_WORDS
from balancer.core.answer_reply import Citation
from balancer.core.context_reply import ReplySource

_CODE = re.compile(
    r"^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*+\n(?P<block>(?s:.*?))(?:^[ \t]*+\1|\Z)|(`{1,2}+)(?P<inline>[^`\n]{1,300}+)\3",
    re.MULTILINE,
)
_MARKER = re.compile(r"\[([1-9]\d{0,2})\]")
_MARKERS = r"(?:[ \t]*+\[\d{1,3}\])*+"
_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "St", "Jr", "Prof", "No", "vs", "e.g", "i.e", "approx", "[A-Z]")
_NOT_ABBREVIATED = "".join(rf"(?<!\b{each})" for each in _ABBREVIATIONS)
_CLOSERS = r"[\"'”’)）*_]*+"
# The ranker would rather join two sentences than cut one, as after "in May." Here that would misplace a citation.
_SENTENCE_END = re.compile(
    rf"(?:{_NOT_ABBREVIATED}\.|[!?]){_CLOSERS}{_MARKERS}\.?(?=\s++[^a-z]|\s*+\Z)|[。！？]{_CLOSERS}{_MARKERS}|(?=\n)|\Z"
)
_BULLET = re.compile(r"\s*+(?:(?:[-*+>]|#{1,6}|\d{1,3}[.)])[ \t]++)*+")
_ADDRESS = re.compile(rf"https?://[^\s)]+|{re.escape(REMOVED)}")
_QUOTATION = re.compile(r'"([^"\n]{2,500})"|“([^”\n]{2,500})”|「([^」\n]{2,500})」|《([^》\n]{2,500})》')
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3}(?!\d))++(?:\.\d+)*+|\d++(?:\.\d+)*+")
_PADDING = re.compile(r",|\A0+(?=\d)")
_WORD = re.compile(r"[^\W\d_\u3040-\u30ff\u4e00-\u9fff]++")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|{_WORD.pattern}|[\u3040-\u30ff\u4e00-\u9fff]")
_PHRASE_WORDS = 4  # around a number
_GAP = re.compile(r"\.\.\.|\0")  # in a quotation: left out, or code
_BEFORE_A_FIRST_WORD = re.compile(r"(?:\A|[:|.!?])[\W\d_]*\Z")


class _Facts:
    """What some sources say, in the forms that a sentence is compared with."""

    def __init__(self, sources: Sequence[ReplySource]) -> None:
        text = _plain("\n".join(f"{each.title}\n{each.published or ''}\n{passage_text(each)}" for each in sources))
        self.words = {_stem(word) for word in _WORD.findall(text + " ".join(["", *(each.url for each in sources)]))}
        self.numbers = set(_numbers(text))
        self.numbers |= {number.rpartition(".")[0] for number in self.numbers if number.count(".") > 1}
        self.by_phrase = defaultdict[tuple[str, ...], set[str]](set)
        tokens = _tokens(text)
        for at in (at for at, token in enumerate(tokens) if token[0].isdigit()):
            for before in range(min(at, _PHRASE_WORDS) + 1):
                self.by_phrase[_phrase(tokens, at, before)].add(tokens[at])
        self.letters = _letters(text)
        self.code = "".join(text.split())


def citations_in(answer: str, sources: Sequence[ReplySource]) -> list[Citation]:
    """A citation for each source that each sentence names."""
    by_number = {each.n: each for each in sources}
    # With its code blanked, neither an index nor a full stop in it counts.
    prose = _CODE.sub(lambda found: "X" * len(found[0]), answer)
    facts: dict[tuple[int, ...], _Facts] = {}
    citations = []
    for start, end in _sentences(prose):
        named = dict.fromkeys(map(int, _MARKER.findall(prose, start, end)))
        if not (numbers := tuple(each for each in named if each in by_number)):
            continue
        if numbers not in facts:
            facts[numbers] = _Facts([by_number[each] for each in numbers])
        supported = _is_supported(answer[start:end], facts[numbers])
        citations += [Citation(start, end, each, supported) for each in numbers]
    return citations


def _sentences(prose: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. Markers that stand alone belong to the one before."""
    spans: list[tuple[int, int]] = []
    at = 0
    while (start := _end_of(_BULLET.match(prose, at))) < len(prose):
        at = _end_of(_SENTENCE_END.search(prose, start + 1))
        end = start + len(prose[start:at].rstrip())
        if spans and not _letters(_MARKER.sub("", prose[start:end])):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _end_of(found: re.Match[str] | None) -> int:
    assert found  # both patterns match at the end of any text
    return found.end()


def _is_supported(sentence: str, facts: _Facts) -> bool:
    code = [line for each in _CODE.finditer(sentence) for line in (each["block"] or each["inline"] or "").splitlines()]
    if not all("".join(_plain(line).split()).removesuffix("()") in facts.code for line in code):
        return False
    prose = _plain(_ADDRESS.sub(" ", _MARKER.sub(" ", _CODE.sub("\0", sentence))))
    quoted = (part for each in _QUOTATION.findall(prose) for part in _GAP.split("".join(each)))
    return (
        facts.numbers.issuperset(_numbers(prose))
        and not _has_a_misplaced_number(prose, facts)
        and facts.words.issuperset(map(_stem, _names(prose)))
        and all(_letters(part) in facts.letters for part in quoted)
    )


def _has_a_misplaced_number(prose: str, facts: _Facts) -> bool:
    """Whether the sources have the very words that surround a number, but only around another number."""
    tokens = _tokens(prose)
    for at, token in enumerate(tokens):
        if token[0].isdigit() and len(tokens) > _PHRASE_WORDS:
            before = min(at, max(_PHRASE_WORDS // 2, _PHRASE_WORDS - len(tokens[at + 1 :])))
            if token not in facts.by_phrase.get(_phrase(tokens, at, before), {token}):
                return True
    return False


def _phrase(tokens: Sequence[str], at: int, before: int) -> tuple[str, ...]:
    return (*tokens[at - before : at], "", *tokens[at + 1 : at + 1 + _PHRASE_WORDS - before])


def _tokens(text: str) -> list[str]:
    return [_bare(each) if each[0].isdigit() else each for each in _TOKEN.findall(text.casefold())]


def _bare(number: str) -> str:
    return _PADDING.sub("", number)


def _numbers(text: str) -> Iterator[str]:
    yield from map(_bare, _NUMBER.findall(text))
    yield from (NUMBER_WORDS[word] for word in _WORD.findall(text.lower()) if word in NUMBER_WORDS)


def _names(prose: str) -> Iterator[str]:
    """The words with a capital letter. A first word has one anyway, so it counts only with a second sign."""
    for found in _WORD.finditer(prose):
        word = found[0]
        if word == word.lower() or word.lower() in COMMON_WORDS or word.lower() in NUMBER_WORDS:
            continue
        is_first = _BEFORE_A_FIRST_WORD.search(prose[max(0, found.start() - 20) : found.start()])
        after = prose[found.end() : found.end() + 2]
        if (
            not is_first
            or word[1:] != word[1:].lower()
            or after in ("'s", "’s")
            or (after[:1] == " " and after.isupper())
        ):
            yield word


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _stem(word: str) -> str:
    """Without case, accents or a plural's ending."""
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each)).removesuffix("s")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))

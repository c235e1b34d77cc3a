"""Takes out of a model's text its reasoning, its images, and the markers and links that lead to no source."""

import re
from collections.abc import Sequence

from balancer.answers.addresses import AddressFilter
from balancer.answers.markup import MarkupFilter
from balancer.answers.reasoning import END_OF_THOUGHT, LONGEST_TAG, THOUGHT, without_unopened_reasoning
from balancer.core.context_reply import ReplySource
from pagetext.characters import printable

_NUMBERS = r"\^?(?:sources? ?)?\d{1,3}(?: ?[,，、;–-] ?\d{1,3}){0,20}(?:†[^\]】\n]{0,40})?"
_FENCE = r"(?<![^\n])[ \t]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)"
_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]{0,40}\]){0,300}+"
_TARGET = r"(?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+"
_PROSE = (
    rf"{_FENCE}|(?<!\\)(?P<code>(?P<ticks>`{{1,2}}+)[^`\n]{{1,300}}+(?P=ticks))"
    rf"|(?P<thought><{THOUGHT}>)|(?P<tag></{THOUGHT}>|</?source\b[^<>]{{0,300}}>|</a>|<(?:img|a)\s[^<>]{{0,2000}}>)"
    rf"|(?P<space> ?)(?:(?P<image>!)?\[(?P<label>{_LABEL})\]\((?P<target>{_TARGET})\)"
    rf"|(?:\[\[(?P<doubled>{_NUMBERS})\]\]|[\[【](?P<numbers>{_NUMBERS})[\]】]))"
)
_UNFINISHED_FENCE = r"(?<![^\n])[ \t]*+(?:`[^\n]{0,300}+|~*+)"
_UNFINISHED = (
    rf"{_UNFINISHED_FENCE}|`{{1,2}}+[^`\n]{{0,300}}+`?|</?[a-z]{{0,9}}|</?(?:img|a|source)\s[^<>]{{0,2000}}+"
    rf"| ?(?:!|【[^】\n]{{0,100}}+|!?\[{_LABEL}(?:\[[^\[\]\n]{{0,40}}|\](?:\({_TARGET}(?:\([^()\n]{{0,200}})?)?)?)| "
)
_IS_MARKER = re.compile(rf"\[?{_NUMBERS}\]?", re.IGNORECASE)
_RANGE = re.compile(r"(\d+)(?: ?[–-] ?(\d+))?")


def _patterns(whole: str, unfinished: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A pattern for text that goes on, and one for text that has ended."""
    return re.compile(rf"(?P<unfinished>(?:{unfinished})\Z)|{whole}", re.IGNORECASE), re.compile(whole, re.IGNORECASE)


_IN_PROSE, _IN_CODE = _patterns(_PROSE, _UNFINISHED), _patterns(_FENCE, _UNFINISHED_FENCE)


class Cleaner:
    """Takes text piece by piece, and holds back only a marker, link, tag or piece of code that is unfinished."""

    def __init__(self, sources: Sequence[ReplySource]) -> None:
        self._numbers = {each.n for each in sources}
        self._markup, self._addresses = MarkupFilter(sources), AddressFilter(sources)
        self._previous, self._held = "\n", ""  # the last character that was dealt with, and the text after it
        self._fence = ""  # that of the open block of code
        self._is_thinking = False
        self._spaces = ""  # held, so that the answer does not end with any
        self._removed = 0
        self._pieces: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def removed(self) -> int:
        """How many markers, links and images were taken out."""
        return self._removed + self._markup.removed + self._addresses.removed

    def feed(self, piece: str, *, is_last: bool = False) -> str:
        """The text that can go out."""
        text, at, out = self._previous + self._held + printable(piece), 1, [self._spaces]
        while at < len(text):
            if self._is_thinking:
                if not (end := END_OF_THOUGHT.search(text, at)):
                    at = max(at, len(text) - LONGEST_TAG)
                    break
                text, at, self._is_thinking = "\n" + text[end.end() :], 1, False
                continue
            found = (_IN_CODE if self._fence else _IN_PROSE)[is_last].search(text, at)
            plain, at = text[at : found.start() if found else None], found.start() if found else len(text)
            out.append(self._filtered(plain, is_code=bool(self._fence)))
            if not found or found.lastgroup == "unfinished":
                break
            out.append(self._filtered(self._rewritten(found), is_code=found.lastgroup == "code"))
            at = found.end()
        self._previous, self._held = text[at - 1], text[at:]
        if is_last:
            out.append(self._addresses.feed(self._markup.feed("", is_last=True), is_last=True))
        ready = "".join(out) if self._pieces else "".join(out).lstrip()
        sent = ready.rstrip()
        self._spaces = ready[len(sent) :]
        if sent:
            self._pieces.append(sent)
        return sent

    def _filtered(self, piece: str, *, is_code: bool) -> str:
        prose = self._addresses.feed(self._markup.feed("" if is_code else piece, is_last=is_code))
        if not is_code:
            return prose
        self._markup.pass_code(piece)
        return prose + self._addresses.feed(piece, is_code=True)

    def _rewritten(self, found: re.Match[str]) -> str:
        if fence := found["fence"]:
            if not self._fence:
                self._fence = fence
            elif fence.startswith(self._fence):
                self._fence = ""
            return found[0]
        if found["code"]:
            return found[0]
        if found["thought"] or found["tag"]:
            self._is_thinking = bool(found["thought"])
            self._removed += found[0].lower().startswith(("<img", "<a"))
            return ""
        kept = self._link(found) if found["target"] is not None else self._markers(found)
        return kept and found["space"] + kept

    def _link(self, found: re.Match[str]) -> str:
        label, target = found["label"], found["target"].strip()
        if _IS_MARKER.fullmatch(label):
            # An exclamation mark before a marker ends a sentence.
            return (found["image"] or "") + self._known(label)
        if not found["image"] and "[" not in label and self._addresses.is_a_source(target):
            return target if self._addresses.is_a_source(label) else f"[{label}]({target})"
        self._removed += 1
        return "" if found["image"] or "[" in label else label

    def _markers(self, found: re.Match[str]) -> str:
        is_an_index = found[0] == "[0]" and found.string[found.start() - 1].isalnum()
        return found[0] if is_an_index else self._known(found["doubled"] or found["numbers"])

    def _known(self, written: str) -> str:
        """A marker for each of these numbers that is a source's."""
        named: list[int] = []
        for first, last in _RANGE.findall(written.partition("†")[0]):
            named += range(int(first), int(last or first) + 1)
        known = [number for number in dict.fromkeys(named) if number in self._numbers]
        self._removed += len(known) < len(set(named))
        return "".join(f"[{number}]" for number in known)


def cleaned(text: str, sources: Sequence[ReplySource]) -> Cleaner:
    """Cleans a whole text, in which reasoning can be found by its end alone."""
    cleaner = Cleaner(sources)
    cleaner.feed(without_unopened_reasoning(text), is_last=True)
    return cleaner

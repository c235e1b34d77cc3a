"""Keeps a renderer from finding HTML, or a link that is not a web address, in a model's prose."""

import re
from collections.abc import Sequence

from balancer.answers.addresses import REMOVED
from balancer.core.context_reply import ReplySource

_NO_VALUE = r"[\w ,.?/<\[\]-]{0,60}+"
_HOST = r"[a-z0-9.-]"
_DOMAIN = rf"{_HOST}{{1,250}}\.[a-z]{{2,}}+"
_EMAIL_STARTS, _HOST_STARTS = r"(?<=[a-z0-9._+-])@", r"(?<![\w:/=])/"
_WHOLE = (
    # A web address between angle brackets is for the address filter to judge.
    rf"<(?=[a-z/!?])(?!(?:https?|ftp):[\w/])(?P<plain>(?!style|script)(?={_NO_VALUE}>))?"
    rf"|(?P<address>{_EMAIL_STARTS}{_DOMAIN}|{_HOST_STARTS}/{_DOMAIN}(?:/[a-z0-9/?=&%_-]*+)?)"
)
_UNFINISHED = (
    rf"(?:<(?:(?=[a-z/!?]){_NO_VALUE}:?)?|{_EMAIL_STARTS}{_HOST}*+"
    rf"|{_HOST_STARTS}(?:/{_HOST}*+(?:/[a-z0-9/?=&%_-]*+)?)?)\Z"
)
_AT_THE_END = re.compile(_WHOLE, re.IGNORECASE)
_MIDWAY = re.compile(rf"(?P<unfinished>{_UNFINISHED})|{_WHOLE}", re.IGNORECASE)
_NO_WORD_YET = re.compile(r"[\s>*+\d.)-]*")
_LOOKBEHIND_CHARS = 20


class MarkupFilter:
    """Takes prose piece by piece. A space after its `<` makes a tag or an autolink plain text.

    Only a tag with no value in it, such as that of `List<String>`, stays. At the start of a line even that one gets
    the space, since it would begin a block of HTML, in which backticks do not mark code.
    """

    def __init__(self, sources: Sequence[ReplySource]) -> None:
        passages = [f"{passage.url}\n{passage.text}" for source in sources for passage in source.passages]
        self._known = "\n".join([*(each.url for each in sources), *passages]).lower()
        self._before = self._held = ""
        self.removed = 0

    def feed(self, piece: str, *, is_last: bool = False) -> str:
        """The text that can go out."""
        text, at = self._before + self._held + piece, len(self._before)
        end, out = len(text), []
        for found in (_AT_THE_END if is_last else _MIDWAY).finditer(text, at):
            if found.lastgroup == "unfinished":
                end = found.start()
                break
            out += [text[at : found.start()], self._rewritten(found)]
            at = found.end()
        self._before, self._held = text[:end][-_LOOKBEHIND_CHARS:], text[end:]
        return "".join([*out, text[at:end]])

    def pass_code(self, code: str) -> None:
        """Takes note of code that goes out as it is, since it may end a line."""
        self._before = (self._before + code)[-_LOOKBEHIND_CHARS:]

    def _rewritten(self, found: re.Match[str]) -> str:
        if address := found["address"]:
            if address.startswith("@") and address.lower() in self._known:
                return address
            self.removed += 1
            return REMOVED
        line = found.string[max(0, found.start() - _LOOKBEHIND_CHARS) : found.start()].rpartition("\n")[2]
        return "<" if found["plain"] is not None and not _NO_WORD_YET.fullmatch(line) else "< "

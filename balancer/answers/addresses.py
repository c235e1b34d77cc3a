"""Replaces each address in a model's text that is not a source's, however it is written."""

import re
from collections.abc import Sequence

from balancer.core.context_reply import ReplySource

REMOVED = "(link removed)"  # not empty, so that the text on its two sides cannot join into a new address

_ENDS_AN_ADDRESS = r"\s<>`\[\]，。；：！？、（）【】"
_ADDRESS = rf"(?:[^{_ENDS_AN_ADDRESS}()]|\([^{_ENDS_AN_ADDRESS}()]*+\)?)++"
_RUN = rf"[^{_ENDS_AN_ADDRESS}]*+"
_TRAILING = ".,;:!?*_~'\""
_ATTRIBUTES = ("src", "srcset", "href", "action", "poster", "background", "data")
_AFTER_AN_ATTRIBUTE = "|".join(f"(?<={name})" for name in _ATTRIBUTES)
# Where Markdown, HTML or CSS expects an address. In a block quote, it may follow on the next line, after a `>`.
_OPENER = (
    rf"(?:(?:(?<=\])[(:]|(?<=url)\(|(?:{_AFTER_AN_ATTRIBUTE})\s{{0,20}}=)[\s\"'<>]*+"
    r"|(?<=<)(?=(?:https?|ftp):))"
)
_SCHEME_END = r"(?:(?<=http)|(?<=https)|(?<=ftp)):"
_START = rf"(?:(?<![a-z])(?:https?|ftp)://|{_SCHEME_END}//|(?<![a-z])www\.)"
# With a scheme, a host, or an escape that could hide either.
_LEADS_ELSEWHERE = r"(?=[a-z][a-z0-9+.-]*+:\S|//|[\w/:]*+(?:\\|&#|&\w+;))"
_WHOLE = rf"(?P<opener>{_OPENER}){_LEADS_ELSEWHERE}(?P<target>{_ADDRESS})|(?P<bare>{_START}{_ADDRESS})"
_UNFINISHED = (
    rf"(?:{_OPENER}{_RUN}|{_START}{_RUN}|{_SCHEME_END}/?|(?:{_AFTER_AN_ATTRIBUTE})\s{{1,20}}"
    r"|(?<![a-z])(?:h|ht|htt|f|ft|(?:https?|ftp)(?::/?)?|w{1,3}))\Z"
)
_AT_THE_END = re.compile(_WHOLE, re.IGNORECASE)
_MIDWAY = re.compile(rf"(?P<unfinished>{_UNFINISHED})|{_WHOLE}", re.IGNORECASE)
_LOOKBEHIND_CHARS = 12
_CLOSERS = _TRAILING + ")]}>`"


class AddressFilter:
    """Takes text piece by piece, and holds back only what may be the start of an address."""

    def __init__(self, sources: Sequence[ReplySource]) -> None:
        passages = [passage for source in sources for passage in source.passages]
        self._urls = {each.url.rstrip("/") for each in sources} | {each.url.rstrip("/") for each in passages}
        self._passages = "\n".join(each.text for each in passages)
        self._before = self._held = ""
        self._held_is_code = False
        self._is_after_an_address = False
        self.removed = 0

    def is_a_source(self, url: str) -> bool:
        return url.rstrip("/") in self._urls

    def feed(self, piece: str, *, is_code: bool = False, is_last: bool = False) -> str:
        """The text that can go out. Code may also keep an address that a passage has letter for letter."""
        text, at = self._before + self._held + piece, len(self._before)
        piece_starts, end, out = len(text) - len(piece), len(text), []
        for found in (_AT_THE_END if is_last else _MIDWAY).finditer(text, at):
            began_in_code = self._held_is_code if found.start() < piece_starts else is_code
            if found.lastgroup == "unfinished":
                end, self._held_is_code = found.start(), began_in_code
                break
            out.append(self._set_apart(text[at : found.start()] + (found["opener"] or "")))
            out.append(self._checked(found, began_in_code))
            at = found.end()
        self._before, self._held = text[:end][-_LOOKBEHIND_CHARS:], text[end:]
        return "".join([*out, self._set_apart(text[at:end])])

    def _set_apart(self, text: str) -> str:
        """Puts a space between a kept address and any text but closing punctuation.

        Renderers end an address only at a space, so that text would be sent to the source's host.
        """
        if not self._is_after_an_address or not (rest := text.lstrip(_CLOSERS)):
            return text
        self._is_after_an_address = False
        return text if rest[0] in " \t\n" else f"{text[: -len(rest)]} {rest}"

    def _checked(self, found: re.Match[str], is_code: bool) -> str:
        written = found["target"] or found["bare"]
        address = written.rstrip(_TRAILING)
        is_known = self.is_a_source(address) or (is_code and address in self._passages)
        if is_known and (found["bare"] or _is_closed(found)):
            written = self._set_apart(written)
            # In code, a quotation mark ends a string, and a space could break what follows it.
            self._is_after_an_address = not (is_code and written.endswith(("'", '"')))
            return written
        self.removed += 1
        return self._set_apart(REMOVED + written[len(address) :])


def _is_closed(found: re.Match[str]) -> bool:
    """Whether a renderer also ends the address here. If it read on, any text could be sent to the source's host."""
    opener, following = found["opener"] or "<", found.string[found.end() : found.end() + 1]
    if delimiter := next((each for each in opener if each in "\"'<"), ""):
        return following == ">" if delimiter == "<" else delimiter in found["target"]
    return following in " \t\r\n" + {"(": ")", ":": ""}.get(opener[0], ">`")

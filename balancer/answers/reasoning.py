"""Finds reasoning whose start is not marked. Some chat templates open it themselves, so only its end comes."""

import re

THOUGHT = "(?:think|thinking|thought|reasoning)"
END_OF_THOUGHT = re.compile(rf"</{THOUGHT}>", re.IGNORECASE)
LONGEST_TAG = len("</reasoning>")

# A tag in code is one that the text speaks of.
_UNOPENED = re.compile(rf"(?:```.*?```|`[^`\n]*+`|(?!</?{THOUGHT}>).)*+</{THOUGHT}>", re.IGNORECASE | re.DOTALL)


def without_unopened_reasoning(text: str) -> str:
    found = _UNOPENED.match(text)
    return text[found.end() :] if found else text


class ReasoningHold:
    """Takes text piece by piece, and gives none until the reasoning's closing tag, or else the end of the text."""

    def __init__(self) -> None:
        self._held: str | None = ""

    def feed(self, piece: str, *, is_last: bool = False) -> str:
        if self._held is None:
            return piece
        text = self._held = self._held + piece
        has_new_tag = END_OF_THOUGHT.search(text, max(0, len(text) - len(piece) - LONGEST_TAG))
        if not (is_last or (has_new_tag and _UNOPENED.match(text))):
            return ""
        self._held = None
        return without_unopened_reasoning(text)

"""Makes a follow-up question whole, from the questions before it. No model is asked, so this costs nothing."""

import re
from collections.abc import Callable, Sequence

from balancer.answers.words import COMMON_WORDS
from balancer.core.answer_request import ChatTurn
from pagetext.characters import one_line

_MAX_EARLIER = 3
_MAX_EARLIER_CHARS = 300
_MAX_QUESTION_CHARS = 1000
_FEW_WORDS = 3
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|this|that|these|those|he|him|his|she|her|there|one|ones|same|else|instead|too)\b"
    r"|\A(?:and|but|so|also|then|what about|how about|what if)\b"
    r"|[它他她这那该其呢]",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\u4e00-\u9fff]{1,3}|[^\W\u4e00-\u9fff]+")


def queries_for(question: str, history: Sequence[ChatTurn], scrubbed: Callable[[str], str] = str) -> list[str]:
    """What to search for. A question that may or may not stand alone is searched both ways.

    A history that has not passed the policy needs `scrubbed`, which finds a secret before it is cut in two.
    """
    earlier = [text for each in history if each.role == "user" and (text := one_line(each.content))]
    if not earlier or len(question) > _MAX_QUESTION_CHARS or _stands_alone(question):
        return [question]
    parts = [question]
    for text in reversed(earlier[-_MAX_EARLIER:]):
        parts.insert(0, text if len(text) <= _MAX_EARLIER_CHARS else scrubbed(text)[:_MAX_EARLIER_CHARS])
        if _stands_alone(parts[0]):
            break
    whole = " ".join(parts)
    # A short question that refers to nothing may begin a new subject, as "What is Kubernetes?" does.
    most_words = _FEW_WORDS if _REFERS_BACK.search(question) else 0
    return [whole] if _own_words(question) <= most_words else [whole, question]


def _stands_alone(question: str) -> bool:
    return not _REFERS_BACK.search(question) and _own_words(question) >= _FEW_WORDS


def _own_words(question: str) -> int:
    return sum(word not in COMMON_WORDS for word in _WORD.findall(question.lower()))

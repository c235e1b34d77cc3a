"""Whether a page of hits answers the query at all.

Public engines sometimes answer a bot with well-formed hits for only the query's first word, or for
something else entirely. Rejecting a genuine page is the worse mistake, so any doubt counts as related.
"""

import re
import unicodedata
from difflib import get_close_matches
from urllib.parse import unquote

from providers.values import Hit

_MIN_HITS_TO_JUDGE = 3
_MIN_SHARE_MATCHING = 0.2
_MAX_TERMS = 24
_MAX_CHARS_A_HIT = 1000
_STEM_CHARS = 5

# Thai, kana, Chinese characters and Hangul: spaces do not mark their words, so pairs of characters stand in.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
_ACCENT = re.compile("[\u0300-\u036f]")
_OPERATOR = re.compile(r"\(?-?\b(?:site|filetype|inurl):\S+(?: OR\b)?|(?<!\S)-(?!-)\S+")
_CHINESE_FILLER = re.compile("是什么|为什么|什么是|怎么样|什么|怎么|如何|哪些|官网|意思|[的吗呢]")
_ENGLISH_FILLER = re.compile(
    "an|and|are|at|be|by|can|do|does|for|from|how|in|is|it|me|my|of|on|or|the|to|vs|was|what|when|where"
    "|which|who|why|with|you"
)
_LONE_FILLER = frozenset("aist")  # other letters name things, as in C++ and vitamin D


def is_related(query_text: str, hits: list[Hit]) -> bool:
    if len(hits) < _MIN_HITS_TO_JUDGE:
        return True
    plain = _OPERATOR.sub(" ", query_text)
    tokens = _tokens(_CHINESE_FILLER.sub(" ", fold(plain)))
    terms = [token for token in tokens if len(token) > 1 and not _ENGLISH_FILLER.fullmatch(token)]
    # Numbers are ignored, since they prove little: a year is on every page.
    words = [term for term in terms if not term.isdigit()]
    later = [word for word in words if word != tokens[0]]
    if not later and not any(word.isascii() and len(word) > 3 for word in words):
        return True  # a lone abbreviation may come back spelt out, and a lone foreign word translated

    telling = (later if later and " OR " not in plain else words)[:_MAX_TERMS]
    texts = (fold(f"{hit.title} {unquote(hit.url)} {hit.snippet}"[:_MAX_CHARS_A_HIT]) for hit in hits)
    return sum(_mentions(text, telling) for text in texts) / len(hits) >= _MIN_SHARE_MATCHING


def query_terms(query_text: str) -> list[str]:
    """The query's distinct terms, without operators or filler words, case-folded and without accents.

    Scripts without spaces, such as Chinese, give pairs of characters instead of words.
    """
    terms = []
    for run, word in _TOKEN.findall(_CHINESE_FILLER.sub(" ", fold(_OPERATOR.sub(" ", query_text)))):
        if run:
            terms += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
        elif word not in _LONE_FILLER and not _ENGLISH_FILLER.fullmatch(word):
            terms.append(word)
    return list(dict.fromkeys(terms))


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def _tokens(text: str) -> list[str]:
    tokens = []
    for run, word in _TOKEN.findall(text):
        if word or len(run) <= 3:
            tokens.append(word or run[:2])
        else:
            tokens += [run[start : start + 2] for start in range(len(run) - 1)]
    return tokens


def _mentions(text: str, terms: list[str]) -> bool:
    if any(term[:_STEM_CHARS] in text for term in terms if len(term) > 2 or not term.isascii()):
        return True
    words = {word for _, word in _TOKEN.findall(text) if word}
    return any(term in words or _has_near_miss(term, words) for term in terms)


def _has_near_miss(term: str, words: set[str]) -> bool:
    if len(term) < 3:
        return False
    # A typo seldom changes both ends of a word, and comparing with every word would be slow.
    alike = [
        word for word in words if abs(len(word) - len(term)) <= 2 and (word[0] == term[0] or word[-2:] == term[-2:])
    ]
    least_likeness = 0.66 if len(term) <= 4 else 0.75  # one typo changes more of a short word
    return bool(get_close_matches(term, alike, n=1, cutoff=least_likeness))

"""Turns a query into terms, and finds where a text has them in any of their forms."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from statistics import mode
from typing import NamedTuple

import Stemmer

from pagetext.ranking.glossary import SYNONYMS, chinese_words, translations
from pagetext.ranking.languages import COMMON_WORDS, language_of, script_of

_MAX_TERMS = 48
_MAX_QUERY_CHARS = 2000
_SAMPLE_CHARS = 500
_MAX_SAMPLES = 6
_MIN_ROOT_CHARS = 5
_MAX_STEMS, _MAX_STEMMED_LANGUAGES = 20_000, 3  # words have at most 40 characters, which bounds the memory

# Thai, kana, Chinese characters and Hangul: spaces do not delimit their words, so character pairs are used as terms.
_UNSPACED = "\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
# Python counts the vowel signs of Indian scripts as punctuation.
_LETTERS = f"(?:[^\\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff]){{1,40}}+"
_ASCII_WORD = re.compile("[a-z0-9]{1,40}")  # the same words several times faster, in a text that has no other letters
_WORD = re.compile(_LETTERS)
_TOKEN = re.compile(f"([{_UNSPACED}]+)|({_LETTERS})")
_ANY_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HAN = re.compile("[\u3400-\u9fff]")
_TRADITIONAL = re.compile("[這們個為來國說時會對於與學發後經開動麼]")  # the commonest that simplified Chinese lacks
_HIRAGANA = re.compile("[\u3041-\u309f]+")
_ACCENT = re.compile("[\u0300-\u036f](?<!и\u0306)")  # й is a letter of its own
_MAY_FOLD = re.compile("[^\x00-\x7f–—‘’“”]")
_OPERATOR = re.compile(r"\(?-?\b(?:site|filetype|inurl):\S+(?: OR\b)?|(?<!\S)-(?!-)[^\s\d]\S+")
_QUESTION_WORDS = re.compile(
    "是什么|为什么|什么是|怎么样|什么|怎么|如何|哪些|多少|[的吗呢]|ですか|ますか|とは|อะไร|อย่างไร"
)
_INNER_WORD = re.compile(rf" (?<=[^.!?\s] )([^\W\da-z_{_UNSPACED}]\w*)")
_LATIN_WORD = re.compile("[A-Za-z0-9]+")
# A word with a digit, an underscore, a dot or a second capital in it: `2022`, `work_mem`, `os.path`, `iPhone`, `NASA`.
_IDENTIFIER = re.compile(r"(?<![\w.])(?=[\w.]{0,40}?(?:[\d_]|\w[A-Z]|\w\.\w))[\w.]+")
_COMPOUND = re.compile(r"\b[^\W_]++(?:[-_.][^\W_]++)++")
_CAMEL_JOINT = re.compile("(?<=[a-z]{2})(?=[A-Z][a-z])")


class Term(NamedTuple):
    word: str
    stem: str  # empty for scripts without spaces, whose terms match anywhere
    weight: float = 1.0
    translations: tuple[str, ...] = ()  # into the pages' language


class Query(NamedTuple):
    terms: tuple[Term, ...]
    language: str
    is_foreign: bool = False  # the pages are in another language, so they may answer with none of its words
    untranslated: int = 0  # a bitmask of the terms that such pages would still spell the same

    def expects(self, number: int) -> bool:
        """Whether a page that answers can be expected to have that term, as it is or as the glossary translates it."""
        return not self.is_foreign or bool(self.terms[number].translations or self.untranslated >> number & 1)

    def has(self, word: str) -> bool:
        """Whether the folded word is a form of a term."""
        stem = _stems_in(self.language)[word[:40]]
        return any(term.stem == stem for term in self.terms)


def fold(text: str) -> str:
    """Lower-cases the text, strips accents, straightens quotes, and expands special forms such as ligatures."""
    if not text.isascii():  # without its curly quotes most English is ASCII, which is the fastest to work on
        text = text.replace("’", "'").replace("“", '"').replace("”", '"')
    if text.isascii() or not _MAY_FOLD.search(text):
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def parse(query: str, texts: Sequence[str]) -> Query:
    """Turns a query into terms. `texts` help to detect the language, which keywords alone do not show."""
    plain = _OPERATOR.sub(" ", query[:_MAX_QUERY_CHARS])
    sample = " ".join(text[: _SAMPLE_CHARS // min(len(texts), 4)] for text in texts[:4])
    language = language_of(fold(f"{plain} {sample}").split())
    # `readTimeout` also looks for `read_timeout`.
    tokens = _TOKEN.findall(_QUESTION_WORDS.sub(" ", fold(f"{plain} {_CAMEL_JOINT.sub(' ', plain)}")))
    common = COMMON_WORDS[language]
    telling = [(run, word) for run, word in tokens if word not in common] or tokens
    terms: dict[str, Term] = {}
    for run, word in dict.fromkeys(telling):
        for term in _unspaced_terms(run) if run else [Term(word, _stems_in(language)[word])]:
            terms.setdefault(term.stem or term.word, term)
    if theirs := _foreign_language(plain, texts):
        terms = _translated(terms, fold(plain), theirs)
    kept = tuple(sorted(terms.values(), key=lambda term: term.weight < 0.5)[:_MAX_TERMS])
    if not theirs:
        return Query(kept, language)
    same = _untranslated(plain) - {term.word for term in kept if term.translations}
    return Query(kept, language, True, sum(1 << at for at, term in enumerate(kept) if term.word in same))


def _translated(terms: dict[str, Term], query: str, language: str) -> dict[str, Term]:
    """The folded query's terms, with what the glossary has for them in that language."""
    if language == "chinese" and _language(query) == "english":
        return {stem: term._replace(translations=translations(stem)) for stem, term in terms.items()}
    if language == "english" and _language(query) == "chinese":
        words = chinese_words(_QUESTION_WORDS.sub(" ", query))
        # These go first, since a long query's last terms are dropped.
        known = {word: Term(word, "", 1.0, translations(word)) for word in words}
        return known | terms | known
    return terms


def _untranslated(query: str) -> set[str]:
    """The query's words that a translation would keep. A capital is no sign of one: `Inglaterra` becomes `England`."""
    spans = (_IDENTIFIER if script_of(query) == "latin" else _LATIN_WORD).findall(query)
    words = {word for span in spans for word in _WORD.findall(fold(span)) if len(word) > 1}
    return {word for word in words if word.strip("ivx")}  # `siglo XVIII` becomes `18th century`


def _foreign_language(query: str, texts: Sequence[str]) -> str:
    """The first texts' usual language if half of them, or more, are in another one than the query. Otherwise ""."""
    sampled, folded, others = [text for text in texts[:_MAX_SAMPLES] if text], fold(query), list[str]()
    for count, text in enumerate(sampled, 1):
        if not _shares_language(folded, sample := fold(_sample(text))):
            others.append(sample)
        elif 2 * (count - len(others)) > len(sampled):
            return ""
    return mode(map(_language, others)) if others else ""


def _language(folded: str) -> str:
    script = script_of(folded)
    if script == "chinese" and _TRADITIONAL.search(folded):
        return "traditional chinese"
    return language_of(folded.split()) if script == "latin" else script


def _sample(text: str) -> str:
    """Pieces from all over the text, since its start may be a menu and its middle may be code."""
    step = max(_SAMPLE_CHARS // 4, len(text) // 6)
    return " ".join(text[at : at + _SAMPLE_CHARS // 4] for at in range(0, len(text), step))


def _shares_language(query: str, sample: str) -> bool:
    if (script := script_of(query)) != script_of(sample) or script != "latin":
        return script == script_of(sample)
    words = set(_WORD.findall(query))
    theirs = language_of(sample.split())
    own = len(COMMON_WORDS[theirs] & words)
    # `os`, `no`, `per` and the parts of `non-blocking` or `set_var` are stop words elsewhere, and English keywords too.
    telling = {word for word in _WORD.findall(_COMPOUND.sub(" ", query)) if len(word) > 2} - {"per"}
    other = max(len(common & telling) for language, common in COMMON_WORDS.items() if language != theirs)
    # A query with no stop word of any language is most likely English keywords.
    return own >= other if own or other else theirs == "english"


def find(term: Term, language: str, folded: str) -> list[int]:
    """The offsets, in order, at which a form of the term or of a synonym starts."""
    terms = _synonyms().get(term.stem, (term,)) if language == "english" else (term,)
    found = [at for each in terms for at in _forms(each, language, folded)]
    for word in term.translations:
        stem = _stems_in("english")[word] if _ASCII_WORD.fullmatch(word) else ""
        found += _forms(Term(word, stem), "english", folded)
    return sorted(found)


@cache
def _synonyms() -> dict[str, list[Term]]:
    groups = [[Term(word, _stems_in("english")[word]) for word in group] for group in SYNONYMS]
    return {term.stem: group for group in groups for term in group}


def _forms(term: Term, language: str, folded: str) -> Iterator[int]:
    """Yields where a form of the term starts. Only words with the term's prefix are stemmed."""
    word, stem = term.word, term.stem
    opening, stems = _shared_opening(word, stem), _stems_in(language)
    as_typed = f" {word} "  # the usual case, which needs no stemming
    at = folded.find(opening)
    while at >= 0:
        if not stem or folded.startswith(as_typed, at - 1):
            yield at
        elif (folded[at - 1] == " " or _opens_a_word(folded, at)) and (found := _WORD.match(folded, at)):
            other = found[0]
            if other == word or _is_related(stem, stems[other]):
                yield at
        at = folded.find(opening, at + len(opening))


def vocabulary(text: str, language: str) -> frozenset[str]:
    """The words and pairs of unspaced characters that carry a text's meaning."""
    if text.isascii() or not _MAY_FOLD.search(text):
        return _stems(_ASCII_WORD.findall(text.lower()), language)
    folded = fold(text)
    if _ANY_UNSPACED.search(folded):
        tokens = _TOKEN.findall(folded)
        words = [word for _, word in tokens if word] + [pair for run, _ in tokens for pair in _pairs(run)]
    else:
        words = _WORD.findall(folded)
    return _stems(words, language)


def names(text: str, language: str) -> frozenset[str]:
    """Likely proper names: the stems of the words that are capitalized in the middle of a sentence."""
    return _stems([fold(word[:40]) for word in _INNER_WORD.findall(text) if word[0].isupper()], language)


def _stems(words: list[str], language: str) -> frozenset[str]:
    return frozenset(map(_stems_in(language).__getitem__, set(words) - COMMON_WORDS[language]))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _unspaced_terms(run: str) -> list[Term]:
    # Hiragana mostly spells grammar. A Chinese word can be one character, which no pair finds.
    pairs = [Term(pair, "", 0.3 if _HIRAGANA.fullmatch(pair) else 1.0) for pair in _pairs(run) or [run]]
    return pairs + [Term(character, "", 0.3) for character in _HAN.findall(run)]


def _shared_opening(word: str, stem: str) -> str:
    """The prefix that all forms of the word share. The stemmer may change the last letter: `city` becomes `citi`."""
    if not stem:
        return word
    opening = word[: max(3, min(len(stem) - 1, _MIN_ROOT_CHARS))]
    return stem if len(stem) < len(opening) and word.startswith(stem) else opening


def _opens_a_word(folded: str, at: int) -> bool:
    return not at or not folded[at - 1].isalnum() or bool(_ANY_UNSPACED.match(folded, at - 1))


def _is_related(stem: str, other: str) -> bool:
    """Whether the stems are equal or nearly so, as `india` and `indian`. A number may have a unit after it."""
    if stem.isdigit():
        return other.startswith(stem) and not other[len(stem) : len(stem) + 1].isdigit()
    short, long = (stem, other) if len(stem) < len(other) else (other, stem)
    return short == long or (len(short) >= _MIN_ROOT_CHARS and len(long) - len(short) <= 2 and long.startswith(short))


class _Stems(dict[str, str]):
    """Each word's stem in one language, worked out when it is first looked up."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, word: str) -> str:
        if len(self) >= _MAX_STEMS:
            self.clear()
        # A stemmer must not be shared between threads, and costs little to make.
        stem = self[word] = str(Stemmer.Stemmer(self._language, 0).stemWord(word)) or word
        return stem


@lru_cache(maxsize=_MAX_STEMMED_LANGUAGES)
def _stems_in(language: str) -> _Stems:
    return _Stems(language)

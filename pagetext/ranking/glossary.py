"""Words that stand for each other: English synonyms, and common English and Chinese words.

Each line of `glossary.txt` has words that may translate each other, so that a query in one of the languages matches
pages in the other. A hyphen stands for a space too.
"""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

import Stemmer

# Words that a question and its answer often use for the same thing.
SYNONYMS = tuple(
    group.split()
    for group in (
        "allow permit",
        "change modify alter",
        "check verify",
        "choose select pick",
        "decrease reduce",
        "disable deactivate",
        "enable activate",
        "fetch retrieve",
        "find locate",
        "fix resolve troubleshoot repair",
        "folder directory",
        "hide conceal",
        "increase raise",
        "keep leave preserve retain",
        "newest latest",
        "picture image photo",
        "prevent avoid",
        "remove delete erase",
        "run execute",
        "save store",
        "show display",
        "sound audio",
        "start launch begin",
        "stop cancel abort",
        "undo revert",
    )
)


def translations(word: str) -> tuple[str, ...]:
    """The English for a Chinese word, or the Chinese for an English stem."""
    return tuple(_glossary().get(word, ()))


def chinese_words(text: str) -> list[str]:
    """The glossary's Chinese words in the text, which do not overlap."""
    return _chinese_word().findall(text)


@cache
def _glossary() -> dict[str, list[str]]:
    stemmer, found = Stemmer.Stemmer("english"), defaultdict[str, list[str]](list)
    for line in files(__package__).joinpath("glossary.txt").read_text("utf-8").splitlines():
        english = [word for word in line.split() if word.isascii()]
        chinese = [word for word in line.split() if not word.isascii()]
        for stem in set(stemmer.stemWords(english)):
            found[stem] += chinese
        for word in chinese:
            found[word] += english + [each.replace("-", " ") for each in english if "-" in each]
    return found


@cache
def _chinese_word() -> re.Pattern[str]:
    # In a query, a single character is too often a part of a name or of a word that the glossary lacks.
    words = [word for word in _glossary() if len(word) > 1 and not word.isascii()]
    return re.compile("|".join(sorted(words, key=len, reverse=True)))

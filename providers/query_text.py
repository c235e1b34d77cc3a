"""Fitting a query, and its filters as operators, into a provider's limits."""

import re
from collections.abc import Container, Sequence

from providers.values import Query

SITE_FILTERS = frozenset({"include_domains", "include_paths", "exclude_domains", "exclude_paths"})
OPERATOR_FILTERS = SITE_FILTERS | {"filetypes"}  # those that can be written into a query's text


def shorten(text: str, max_chars: int, max_words: int) -> str:
    if len(text) > 2 * max_words and len(words := text.split()) > max_words:
        text = " ".join(words[:max_words])
    if len(text) <= max_chars:
        return text
    head = text[:max_chars]
    if text[max_chars].isspace():
        return head.rstrip()
    whole_words = head[: head.rfind(" ") + 1].rstrip()
    # Chinese has few spaces, and going back to the last one could lose most of the query.
    return whole_words if len(whole_words) > max_chars // 2 else head.rstrip()


def add_operators(
    text: str, query: Query, names: Container[str], max_chars: int, max_words: int
) -> tuple[str, list[str]]:
    """The text with the named filters after it as operators, and the names of those that did not wholly fit."""
    # An OR group is added whole or not at all: naming only some alternatives would rule out the others.
    operators = [
        ("include_domains", _any_of("site", query.included_sites)),
        ("filetypes", _any_of("filetype", query.filetypes)),
        *(("exclude_domains", f"-site:{domain}") for domain in query.exclude_domains),
        *(("exclude_paths", f"-site:{path}") for path in query.exclude_paths),
    ]
    left_out = []
    for name, operator in operators:
        if operator and name in names and name not in left_out:
            if fits(longer := f"{text} {operator}", max_chars, max_words):
                text = longer
            else:
                left_out.append(name)
    return text, left_out


def add_words(text: str, words: Sequence[str], max_chars: int, max_words: int) -> str:
    """Appends each word that the text lacks, as long as the result fits the limits."""
    for word in words:
        if word not in text.lower().split() and fits(longer := f"{text} {word}", max_chars, max_words):
            text = longer
    return text


def fits(text: str, max_chars: int, max_words: int) -> bool:
    return len(text) <= max_chars and len(text.split()) <= max_words


def quote_commands(text: str, command: re.Pattern[str]) -> str:
    """Puts in quotes each word that an engine would obey instead of searching for, such as `!w`."""
    return command.sub(r'"\g<0>"', text)


def _any_of(operator: str, values: Sequence[str]) -> str:
    alternatives = " OR ".join(f"{operator}:{value}" for value in values)
    return f"({alternatives})" if len(values) > 1 else alternatives

"""arXiv's API, which answers in Atom."""

import re
from dataclasses import replace
from typing import Any

from providers.declared.adapter import Declared
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.values import Endpoint, Query

_ATOM = "{http://www.w3.org/2005/Atom}"
_SYNTAX = re.compile(r'[()\[\]{}":?*^~\\-]')  # a hyphen excludes the word after it
_PHRASE = re.compile(r'["“]([^"“”]*)["”]')
_OPERATORS = ("AND", "OR", "NOT", "ANDNOT")


class Arxiv(Declared):
    kind = "arxiv"
    label = "arXiv"
    base_url = "https://export.arxiv.org"
    rate_limit = "20/min"  # as its terms of use ask
    timeout = 20.0
    request = {
        "path": "/api/query",
        "headers": {"Accept": "application/atom+xml"},
        "params": {
            "search_query": "{query}",
            "sortBy": "relevance",
            "start": "{offset}",
            "max_results": "{max_results}",
        },
        "topics": ["academic"],
    }
    response = {"results": "@", "title": "title", "url": "id", "snippet": "summary", "published": "published"}

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        if not (terms := _terms(query.text)):
            raise ProviderError(Outcome.REFUSED, "the query has no word to search for")
        return super().build(replace(query, text=_expression(terms)), endpoint)

    def document(self, reply: Reply) -> Any:
        from xml.etree import ElementTree

        try:
            feed = ElementTree.fromstring(reply.body)
        except ElementTree.ParseError:
            raise ValueError("the reply is not XML") from None
        fields = ("id", "title", "summary", "published")
        entries = feed.findall(f"{_ATOM}entry")
        rows = [{name: " ".join(entry.findtext(_ATOM + name, "").split()) for name in fields} for entry in entries]
        is_an_error = feed.tag != f"{_ATOM}feed" or any("/api/errors" in row["id"] for row in rows)
        return None if is_an_error else rows


def _terms(text: str) -> list[str]:
    """The words, quoted phrases and operators. arXiv rejects an unmatched bracket or quote, and a loose operator."""
    terms = []
    for at, part in enumerate(_PHRASE.split(text)):
        words = _SYNTAX.sub(" ", part).split()
        is_phrase = at % 2 == 1
        terms += [f'"{" ".join(words)}"'] if is_phrase and words else words
    for at, term in enumerate(terms):
        joins_two = 0 < at < len(terms) - 1 and terms[at + 1] not in _OPERATORS
        if term in _OPERATORS and not joins_two:
            terms[at] = term.lower()
    return terms


def _expression(terms: list[str]) -> str:
    """arXiv matches any one of the terms, so phrases are made required, unless the caller wrote operators."""
    phrases = [f"all:{term}" for term in terms if term.startswith('"')]
    if not phrases or any(term in _OPERATORS for term in terms):
        return " ".join(terms)
    any_word = " OR ".join(f"all:{term}" for term in terms if not term.startswith('"'))
    return " AND ".join([*phrases, f"({any_word})"] if any_word else phrases)

"""Fitting a query, and its domain filters as site: operators, into a provider's limits."""

import re

from providers.values import Query

_BANG = re.compile(r"(?<!\S)!\S*")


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


def add_sites(text: str, query: Query, max_chars: int, max_words: int) -> tuple[str, list[str]]:
    """The text with the operators that fit after it, and the names of the filters that did not wholly fit."""

    def fits(candidate: str) -> bool:
        return len(candidate) <= max_chars and len(candidate.split()) <= max_words

    left_out = []
    if query.include_domains:
        # All or none: naming only some would rule out the others.
        sites = " OR ".join(f"site:{domain}" for domain in query.include_domains)
        longer = f"{text} ({sites})" if len(query.include_domains) > 1 else f"{text} {sites}"
        if fits(longer):
            text = longer
        else:
            left_out.append("include_domains")
    for domain in query.exclude_domains:
        if not fits(longer := f"{text} -site:{domain}"):
            left_out.append("exclude_domains")
            break
        text = longer
    return text, left_out


def quote_bangs(text: str) -> str:
    """Puts each `!word` in quotes, since some engines answer a bare one with a redirect to another site."""
    return _BANG.sub(r'"\g<0>"', text)

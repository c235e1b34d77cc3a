"""Tells a file's format from its first bytes, since servers often send a wrong type or none."""

import re

SIGNATURE_BYTES = 1024

_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"{\\rtf")  # ZIP, Microsoft's compound file, RTF
_FEED = re.compile(
    r"(?:\s|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[[^\]]*+\]\s*+)?>)*+"
    r"<(?:(?:\w+:)?(?:rss|feed)[\s>]|rdf:RDF\s[^>]*?(?:purl\.org/rss|netscape\.com/rdf))",
    re.DOTALL,
)
_HTML = re.compile(r"\s*<(!doctype html|html|head|body)", re.IGNORECASE)
_JSON_OBJECT = re.compile(r'\s*+\{\s*+"')


def is_pdf(body: bytes) -> bool:
    return body[:SIGNATURE_BYTES].lstrip().startswith(b"%PDF-")


def may_be_office(body: bytes) -> bool:
    """Whether the file is in a container that office documents and books use. Other files use those too."""
    return body[:SIGNATURE_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(_OFFICE)


def is_html(text: str) -> bool:
    return bool(_HTML.match(text))


def is_feed(text: str) -> bool:
    return bool(_FEED.match(text[:4096]))


def may_be_notebook(text: str) -> bool:
    return bool(_JSON_OBJECT.match(text)) and ('"nbformat"' in text or '"cell_type"' in text)

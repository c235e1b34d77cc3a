"""Text from callers and from the web, made safe to store and print."""

import re

# Control characters, lone surrogates, and the marks that reorder or hide text.
_UNSAFE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)
# Zero-width spaces, soft hyphens and Unicode's tag characters. Joiners stay, since Persian and emoji need them.
_INVISIBLE = re.compile("[\u00ad\u180e\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f]")


def without_invisible(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


def printable(text: str) -> str:
    """Removes characters that are unsafe for a database or terminal. Line breaks and spacing are kept."""
    return text if text.isprintable() or text.replace("\n", "").isprintable() else _UNSAFE.sub("", text)


def one_line(text: str) -> str:
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_UNSAFE.sub("", text).split())

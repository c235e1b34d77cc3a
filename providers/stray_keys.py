"""Finds a key that was pasted into a field that is stored in clear, such as a key's label."""

import re
from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from providers.keys import mask

HOLDS_KEY = "holds_key"  # the ValidationError's code, on which a form does not show the value again

_MIN_KEY_CHARS = 12  # a shorter key, such as a local server's "EMPTY", can be an ordinary word
_LONG_WORD = re.compile(r"[\w-]{20,}", re.ASCII)
# Random text changes between letters, digits and capitals far more often than a name does.
_CHANGE = re.compile(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])")
_MIN_CHANGES = 6


def keys_in(text: str, known: Iterable[str], *, by_shape: bool = True) -> list[str]:
    """The `known` keys that the text holds and, with `by_shape`, its words that look like keys."""
    found = [key for key in known if len(key) >= _MIN_KEY_CHARS and key in text]
    words = _LONG_WORD.findall(text) if by_shape else []
    return found + [word for word in words if len(_CHANGE.findall(word)) >= _MIN_CHANGES]


def masked(text: str, known: Iterable[str]) -> str:
    for key in keys_in(text, known):
        text = text.replace(key, mask(key))
    return text


def refuse_stray_keys(label: str, account: str, known: Iterable[str]) -> None:
    """Raises ValidationError if a key's label or account holds a key. An account's id may itself look random."""
    known = list(known)
    found = {"label": keys_in(label, known), "account": keys_in(account, known, by_shape=False)}
    problem = gettext("This looks like a key, and would be stored in clear. Add keys as keys, and write a name here.")
    if errors := {name: ValidationError(problem, code=HOLDS_KEY) for name, keys in found.items() if keys}:
        raise ValidationError(errors)

"""Finds this install's own provider keys and client tokens in a text, whatever their format."""

import re
from collections.abc import Container, Iterable

from balancer.core.callers import hash_token
from balancer.policy.shapes import Found

MIN_CHARS = 12  # shorter keys, such as a local server's "EMPTY", are ignored: they can be ordinary words

LONG_RUN = re.compile(rf"[!-~]{{{MIN_CHARS},}}")
_WORD = re.compile(rf"[A-Za-z0-9][\w-]{{{MIN_CHARS - 1},}}", re.ASCII)


class OwnSecrets:
    def __init__(self, keys: Iterable[str] = (), token_hashes: Container[str] = ()) -> None:
        self._token_hashes = token_hashes
        self._keys = {key.lower() for key in keys if len(key) >= MIN_CHARS}
        # Key lengths by key prefix, so that search time does not grow with the number of keys.
        self._lengths: dict[str, set[int]] = {}
        for key in self._keys:
            self._lengths.setdefault(key[:MIN_CHARS], set()).add(len(key))

    def find(self, text: str) -> Found:
        for run in LONG_RUN.finditer(text):
            word, offset = run[0].lower(), run.start()
            for at in range(len(word) - MIN_CHARS + 1 if self._keys else 0):
                for length in self._lengths.get(word[at : at + MIN_CHARS], ()):
                    if (key := word[at : at + length]) in self._keys:
                        yield "stored key", (offset + at, offset + at + len(key))
            if self._token_hashes:  # tokens are stored only as hashes, so they are found only as whole words
                for start, end in {run.span(), *(each.span() for each in _WORD.finditer(text, *run.span()))}:
                    if hash_token(text[start:end]) in self._token_hashes:
                        yield "Bowen token", (start, end)

"""Provider keys as people paste them, and as Bowen shows them."""

import re
import unicodedata

MAX_KEY_CHARS = 512

_SEPARATORS = re.compile(r"""[\s,;|、。"'`“”‘’「」\[\]]+""")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u2060\u00ad"))
_NOT_ASCII = re.compile(r"[^\x00-\x7f]{1,32}")  # in short runs: normalising a long one can take quadratic time
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*")
# What surrounds a key that was copied from a shell, a settings file or a header.
_WRAPPING = re.compile(
    r"(?<![\w-])(?:export\s+|Authorization\s*:|Bearer\s+|[A-Z0-9_]{0,80}API_KEYS?\s*[=:])", re.IGNORECASE
)
_BULLET = re.compile(r"[-*•]|\d{1,4}[.)]")
_PLACEHOLDER = re.compile(r"YOUR_\w*KEY_HERE", re.IGNORECASE)
_KEY = re.compile(rf"[!-~]{{1,{MAX_KEY_CHARS}}}")


def split_keys(text: str) -> list[str]:
    """Every key in the text, in order and with repeats. The ValueError for a bad one does not quote it."""
    text = _NOT_ASCII.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text).translate(_INVISIBLE)
    words = _SEPARATORS.split(_WRAPPING.sub(" ", _COMMENT.sub("", text.replace("\r", "\n"))))
    keys = [word for word in words if word and not _PLACEHOLDER.fullmatch(word) and not _BULLET.fullmatch(word)]
    for position, key in enumerate(keys, 1):
        if not _KEY.fullmatch(key):
            raise ValueError(
                f"entry {position} is not a key: a key is at most {MAX_KEY_CHARS} ASCII letters, digits and signs"
            )
    return keys


def mask(key: str) -> str:
    """Enough to recognise a key, like `sk-81b7...e785`; a short one is hidden wholly."""
    if len(key) >= 28:
        return f"{key[:7]}...{key[-4:]}"
    return f"...{key[-4:]}" if len(key) >= 16 else "****"

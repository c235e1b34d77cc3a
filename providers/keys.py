"""Provider keys as people paste them, and as Bowen shows them."""

import base64
import json
import re
import string
import unicodedata
from functools import lru_cache
from typing import AnyStr
from urllib.parse import quote, quote_plus

MAX_KEY_CHARS = 512
WHOLLY_MASKED = "****"

_SEPARATORS = re.compile(r"""[\s,;|、。"'`“”‘’「」\[\]{}]+""")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u2060\u00ad"))
_NOT_ASCII = re.compile(r"[^\x00-\x7f]{1,32}")  # short runs only: normalising a long run can take quadratic time
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*")
_PREAMBLE = re.compile(r"(?<![\w-])(?:export\s+|Authorization\s*:|Bearer\s+)", re.IGNORECASE)
# The name before a value that was copied from a shell, or from JSON or YAML.
_NAME = re.compile(
    r"""(?<![^\s,;{"'])(?:((?i:\w{0,80}API_KEYS?))["']?[ \t]{0,9}[=:]"""
    r"""|([A-Z][A-Z0-9_]{1,80})[ \t]{0,9}=(?=[ \t]{0,9}[^=\s,;])"""
    r"""|([A-Za-z][A-Za-z_]{0,23}\d{0,2})["']?:(?=[\s"'\[]))"""
)
_REMARK = re.compile(r"\(?(?:[A-Za-z]{1,11}|\d{1,4})[.:)]{0,2}")
_LONG_KEY = 20  # if any key is this long, short words and numbers in the text are dropped as remarks
_BULLET = re.compile(r"[-*•/]|\d{1,4}[.)]")
# The example files' placeholder, which is ignored without a warning.
_EXAMPLE = re.compile(r"YOUR_\w*KEY_HERE", re.IGNORECASE)
# A variable that a shell, an editor or a template did not expand, or a stand-in such as `your-api-key`.
_PLACEHOLDER = re.compile(
    r"(?<![^\s,;\"'\[=])(?:\$?\{\{[^{}\n]{1,200}\}\}|\$\{[^{}\n]{1,200}\}|\$\([^()\n]{1,200}\)"
    r"|\{(?:env|file):[^{}\n]{1,200}\}|\$(?:env:)?[A-Z][A-Z0-9_]{1,80}|%[A-Za-z_]\w{1,80}%|<[^<>\n]{1,80}>"
    r"|(?i:(?:[a-z]{1,6}[-_])?your[-_][a-z_-]{0,40}(?:key|token)(?:[-_]here)?))(?![^\s,;\"'\]])"
)
_HEX_OR_UUID = re.compile(r"[0-9a-fA-F-]{16,}")
_KEY = re.compile(rf"[!-~]{{1,{MAX_KEY_CHARS}}}")


class MixedSettingsError(ValueError):
    """The text holds other settings beside keys, and taking them all would send those to the provider."""


def split_keys(text: str) -> list[str]:
    """Every key in the text, in order and with repeats. The ValueError for a bad one does not quote it."""
    text = _NOT_ASCII.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text).translate(_INVISIBLE)
    text = _PLACEHOLDER.sub(" ", _PREAMBLE.sub(" ", _COMMENT.sub("", text.replace("\r", "\n"))))
    names = _NAME.findall(text)
    owners = {"".join(name).upper().partition("_")[0].rstrip(string.digits) for name in names}
    if len(owners) > 1 or any(
        variable and "KEY" not in variable and "TOKEN" not in variable for _, variable, _ in names
    ):
        raise MixedSettingsError("this names several settings, or one that is no key; give one provider's keys alone")
    words = [key for word in _SEPARATORS.split(_NAME.sub(" ", text)) for key in _between_slashes(word)]
    keys = [word for word in words if word and not _EXAMPLE.fullmatch(word) and not _BULLET.fullmatch(word)]
    keys = list(filter(None, map(_without_full_stop, keys)))
    if any(len(key) >= _LONG_KEY for key in keys):
        keys = [key for key in keys if not _REMARK.fullmatch(key)]
    for position, key in enumerate(keys, 1):
        if not is_key(key):
            raise ValueError(
                f"entry {position} is not a key: a key is at most {MAX_KEY_CHARS} ASCII letters, digits and signs"
            )
    return keys


def _between_slashes(word: str) -> list[str]:
    """A base64 key may hold slashes, so they separate only parts that start alike, or that are all hexadecimal."""
    if ":" in word:  # `user:password`
        return [word]
    parts = word.rstrip(".").split("/")
    are_alike = len({part[:3] for part in parts}) == 1 or all(map(_HEX_OR_UUID.fullmatch, parts))
    return parts if len(parts) > 1 and are_alike else [word]


def _without_full_stop(word: str) -> str:
    return word if ":" in word else word.rstrip(".")  # in `user:password`, the password may end with one


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def has_placeholder(text: str) -> bool:
    """Whether something that should have become a key, such as `${TAVILY_API_KEY}`, stands in the text."""
    return any(not _EXAMPLE.fullmatch(each) for each in _PLACEHOLDER.findall(text))


def is_key(text: str) -> bool:
    return bool(_KEY.fullmatch(text))


def mask(key: str) -> str:
    """A key's first and last characters, like `sk-81b7...e785`. A shorter key shows its end only, or nothing."""
    if len(key) >= 28:
        return f"{key[:7]}...{key[-4:]}"
    return f"...{key[-4:]}" if len(key) >= 16 else WHOLLY_MASKED


def redact(text: AnyStr, key: str) -> AnyStr:
    """Replaces the key with `[key]`, in each form in which it can be sent and so be echoed."""
    for form in _sent_forms(key) if key else ():
        text = text.replace(form, "[key]") if isinstance(text, str) else text.replace(form.encode(), b"[key]")
    return text


@lru_cache(maxsize=1024)
def _sent_forms(key: str) -> list[str]:
    forms = {key, json.dumps(key)[1:-1], quote(key, safe=""), quote_plus(key), base64.b64encode(key.encode()).decode()}
    return sorted(forms, key=len, reverse=True)

"""Tells from the names of a URL's parameters whether it carries a credential."""

import re
from urllib.parse import unquote

_PARAMETER = re.compile(r"[?&;#]([\w.\[\]-]{1,64})=[^&;#]")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These count only as a name's last word, since `monkey` and `bypass` end in them too.
_LAST_WORDS = frozenset({"key", "sig", "pass", "pwd", "pw", "auth", "jwt", "hmac"})
_ENDINGS = (
    *("token", "signature", "password", "passwd", "passcode", "secret", "credential", "credentials", "authorization"),
    *("apikey", "accesskey", "authkey", "secretkey", "rlkey", "resourcekey", "sessionid", "sessid"),
)


def holds_credential(url: str) -> bool:
    """Whether a parameter is named like a token, key, signature or password, also in a fragment or a nested URL."""
    return any(map(_names_a_credential, _PARAMETER.findall(unquote(unquote(url)))))


def _names_a_credential(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    return bool(words) and (words[-1] in _LAST_WORDS or "".join(words).endswith(_ENDINGS))

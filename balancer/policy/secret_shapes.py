"""Finds secrets by their issuers' known formats. A string is never flagged just for looking random."""

import base64
import re
from collections.abc import Callable
from contextlib import suppress

from balancer.policy.shapes import Found, ValuePattern

# Not inside a word, as "sk-" is in "task-". An underscore or a pasted "\n" may come before.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_BASE64 = "[A-Za-z0-9+/]"

_FILLER = re.compile(r"x{4,}|0{8,}|your|example|placeholder|change_?me|replace|insert|secret|token|here|key", re.I)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{12}")
_LONGER_RUNS = re.compile(r"[A-Za-z0-9]{16,}")
# Words run together, as in a class's name. An acronym may stand at either end.
_CAMEL_CASE = re.compile(r"[A-Z]{0,5}+[a-z]{2,}+(?:[A-Z][a-z]{2,}+)*+[A-Z]{0,4}+\d?")
_FIVE_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{5}")
_NO_PASSWORD = re.compile(
    r"(?:my|your|the|db)?[-_]?(?:pass(?:word|wd)?|pwd?|secret|token)|x+|\*+|\.+|\$\w+|[$%]?[<{\[(].*|%s", re.I
)


def _is_filled_in(value: str) -> bool:
    """False for a placeholder, such as ghp_xxxx or sk-your-api-key-here."""
    rest, fillers = _FILLER.subn("-", value)
    return not fillers or bool(_LONG_RUN.search(rest))


def _is_no_phrase(value: str) -> bool:
    """Whether the value looks like a key and not like words, for prefixes that also start names such as sk-learn."""
    if not _is_filled_in(value):
        return False
    if not all(map(_is_words, _LONGER_RUNS.findall(value))):
        return True
    rest = _LONGER_RUNS.sub("", value)
    return len(value) >= 40 and len(re.findall(r"[a-z0-9][A-Z]", rest)) >= 5


def _is_words(run: str) -> bool:
    if run.isalpha() and run.islower():
        return True
    return bool(_CAMEL_CASE.fullmatch(run)) and not _FIVE_CONSONANTS.search(run)


def _is_mixed(value: str) -> bool:
    return value not in (value.lower(), value.upper()) and _is_filled_in(value)


def _is_jwt(value: str) -> bool:
    header, _, rest = value.partition(".")
    with suppress(ValueError):
        return len(rest) >= 8 and b'"alg"' in base64.urlsafe_b64decode(f"{header}==")
    return False


def _prefixed(kind: str, prefixes: str, body: str, check: Callable[[str], object] = _is_filled_in) -> ValuePattern:
    """A Shape for keys with one of these prefixes. `body` has no maximum length, so a long key is redacted whole."""
    start = "|".join(map(re.escape, prefixes.split()))
    return ValuePattern(kind, tuple(prefixes.lower().split()), rf"{_START}(?:{start}){body}", check)


SHAPES = (
    ValuePattern("AWS key", ("akia",), r"(?<![A-Z])AKIA[A-Z0-9]{16,}", _is_filled_in),
    ValuePattern("AWS key", ("asia",), r"(?<![A-Z])ASIA(?![A-Z]{16})[A-Z2-7]{16}(?![A-Z0-9])"),
    # AWS's secret access key has no prefix, so it is recognized by the text before it.
    ValuePattern(
        "AWS key",
        ("akia", "asia", "secret", "session"),
        rf"(?:A[KS]IA[A-Z0-9]{{16}}.{{1,40}}?|(?i:secret[ _]?(?:access[ _]?)?key|session_?token)\W{{1,6}}?)"
        rf"(?<!{_BASE64})({_BASE64}{{40,}}=*)",
        _is_mixed,
    ),
    ValuePattern(
        "Azure key", ("accountkey=", "accesskey="), rf"(?:Account|SharedAccess)Key=({_BASE64}{{40,}}=*)", _is_mixed
    ),
    ValuePattern("signed link", ("sig=", "signature="), r"[?&](?:sig|(?:X-Amz-|X-Goog-)?Signature)=([\w%+/=~-]{26,})"),
    ValuePattern("signed link", ("-security-token=",), r"X-Amz-Security-Token=([\w%+/=-]{26,})"),
    _prefixed("Google key", "AIza ya29.", r"[\w-]{30,}"),
    _prefixed("Google key", "GOCSPX-", r"[\w-]{24,}"),
    _prefixed("Alibaba Cloud key", "LTAI", r"[A-Za-z0-9]{12,}", lambda value: not value.isalpha() or _is_mixed(value)),
    _prefixed("Tencent Cloud key", "AKID", r"[A-Za-z0-9]{32,}"),
    _prefixed("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", r"[a-f0-9]{40,}"),
    _prefixed("Databricks token", "dapi", r"[a-f0-9]{32,}(?:-\d)?"),
    _prefixed("Vault token", "hvs. hvb.", r"[\w-]{24,}", _is_no_phrase),
    _prefixed("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{30}\w*"),
    _prefixed("GitHub token", "github_pat_", r"[A-Za-z0-9]{20}\w{16,}"),
    _prefixed("GitLab token", "glpat- glrt- gldt- glptt-", r"[\w-]{20,}(?:\.[\w-]+){0,2}"),
    _prefixed("Atlassian token", "ATATT3", r"[\w=-]{40,}"),
    _prefixed("npm token", "npm_", r"[A-Za-z0-9]{36,}"),
    _prefixed("PyPI token", "pypi-AgE", r"[\w-]{40,}"),
    _prefixed("Docker token", "dckr_pat_", r"[\w-]{24,}"),
    _prefixed("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{16,}"),
    _prefixed("Square token", "sq0atp- sq0csp-", r"[\w-]{22,}"),
    _prefixed("Shopify token", "shpat_ shpss_ shpca_", r"[A-Fa-f0-9]{32,}"),
    _prefixed("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", r"\d[A-Za-z0-9-]{15,}"),
    ValuePattern("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/[a-z]{1,12}/(T[\w/]{30,})", _is_filled_in),
    ValuePattern("Discord webhook", ("/api/webhooks/",), r"/api/webhooks/\d{17,20}/([\w-]{60,})", _is_filled_in),
    ValuePattern("Telegram token", (":aa",), r"(?<!\d)\d{8,10}:AA[\w-]{32,}", _is_filled_in),
    _prefixed("SendGrid key", "SG.", r"[\w-]{20,24}\.[\w-]{39,}"),
    _prefixed("model API key", "sk-", r"[\w-]{20,}", _is_no_phrase),  # OpenAI, Anthropic, DeepSeek and many more
    _prefixed("model API key", "hf_ r8_ gsk_ xai- pplx-", r"[A-Za-z0-9]{30,}"),
    _prefixed("model API key", "nvapi- jina_", r"[\w-]{40,}", _is_no_phrase),
    _prefixed("search API key", "tvly-", r"[\w-]{20,}", _is_no_phrase),
    _prefixed("search API key", "fc-", r"[a-f0-9]{32,}"),
    _prefixed("Bowen token", "bw- bwa- bwp- bwr-", r"[\w-]{43,}", _is_no_phrase),
    ValuePattern("JWT", ("eyj",), rf"{_START}eyJ[\w-]{{8,}}(?:\.[\w-]+){{0,4}}", _is_jwt),
    ValuePattern(
        "private key",
        ("private key",),
        rf"-----BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY[A-Z ]{{0,6}}-----(?=.{{0,160}}?{_BASE64}{{24}})"
        r".*?(?:-----END [A-Z0-9 ]{0,40}-----|\Z)",
    ),
    _prefixed("private key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}"),
    ValuePattern(
        "password in a URL",
        ("@",),
        r"://[^\s/:?#]{0,128}:([^\s/?#]+)@(?!sha(?:256|384|512):)",  # not an image's tag and digest
        lambda password: not _NO_PASSWORD.fullmatch(password),
    ),
)

_MARKS = tuple((mark, shape) for shape in SHAPES for mark in shape.marks)


def find_secrets(text: str, *, any_case: bool = False) -> Found:
    lowered = text.lower()
    for shape in dict.fromkeys([shape for mark, shape in _MARKS if mark in lowered]):
        yield from shape.find(text, any_case=any_case)

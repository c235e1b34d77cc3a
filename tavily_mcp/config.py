"""The client's settings. A field that is not passed comes from its environment variable, or its default."""

import math
import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from ipaddress import ip_address
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

T = TypeVar("T")

LOCAL_URL = "http://127.0.0.1:8080/api/mcp"
REDACTED = "***redacted***"

_FLAGS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


def _flag(text: str) -> bool:
    return _FLAGS[text.lower()]


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


_EXPECTED: dict[object, str] = {_flag: "true or false", _seconds: "a number of seconds", int: "a whole number"}


def _variable(name: str, read: Callable[[str], T], default: T, *, secret: bool = False) -> T:
    def value() -> T:
        text = os.environ.get(name, "").strip()
        try:
            return read(text) if text else default
        except (ValueError, KeyError):
            raise ValueError(f"{name} must be {_EXPECTED[read]}.") from None

    return field(default_factory=value, repr=not secret)


def _redacted(url: str) -> str:
    """The URL without its credentials and query string. It may be malformed, since it is logged before any check."""
    address, _, parameters = url.partition("?")
    if "@" in parameters:  # the "?" may be part of a password, so no part of the URL is safe to show
        return REDACTED
    address = re.sub(r"(?s)^(\w+://)?.*@", rf"\1{REDACTED}@", address)
    return f"{address}?{REDACTED}" if parameters else address


@dataclass
class TavilyConfig:
    enabled: bool = _variable("TAVILY_ENABLED", _flag, True)
    url: str = _variable("TAVILY_MCP_URL", str, LOCAL_URL, secret=True)
    auth_header_name: str = _variable("TAVILY_MCP_AUTH_HEADER", str, "Authorization")
    auth_header_value: str = _variable("TAVILY_API_KEY", str, "", secret=True)
    timeout_s: float = _variable("TAVILY_MCP_TIMEOUT", _seconds, 60.0)
    max_results: int = _variable("TAVILY_MAX_RESULTS", int, 10)
    search_depth: str = _variable("TAVILY_SEARCH_DEPTH", str, "advanced")
    topic: str = _variable("TAVILY_TOPIC", str, "news")
    days: int = _variable("TAVILY_DAYS", int, 1)
    include_answer: bool = _variable("TAVILY_INCLUDE_ANSWER", _flag, True)

    @classmethod
    def from_env(cls) -> Self:
        return cls()

    def safe_dict(self) -> dict[str, Any]:
        """The settings for logging, with the key and the URL's credentials and query string redacted."""
        return asdict(self) | {"url": _redacted(self.url), "auth_header_value": self.auth_header_value and REDACTED}

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

"""The client's settings. A field that is not passed comes from its variable, else from its default."""

import math
import os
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
        """The fields, fit for a log. A URL's password and parameters can hold a key too."""
        address, _, parameters = self.url.partition("?")
        if "@" in address:
            address = f"{address.partition('://')[0]}://{REDACTED}@{address.rpartition('@')[2]}"
        url = f"{address}?{REDACTED}" if parameters else address
        return asdict(self) | {"url": url, "auth_header_value": self.auth_header_value and REDACTED}

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

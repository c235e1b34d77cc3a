"""Keeps the demo away from the user's own keys, files, database and proxies."""

import os
import re

_OWN_SETTINGS = re.compile(
    r"BOWEN_.*|MCP_WEB_SEARCH_.*|OTEL_.*|WEBSEARCH_CONFIG.*|TAVILY_.*|.*_API_KEYS?(_FILE)?|.*_PROXY|ENV", re.IGNORECASE
)
# Variables that the demo keeps, since they control only access to it, its browser, logging and shutdown.
_KEPT = (
    "BOWEN_ADMIN_PASSWORD",
    "BOWEN_TOKEN",
    "BOWEN_PUBLIC_URL",
    "BOWEN_ALLOWED_HOSTS",
    "BOWEN_ANONYMOUS",
    "BOWEN_OAUTH",
    "BOWEN_BROWSER",
    "BOWEN_BROWSER_SANDBOX",
    "BOWEN_LOG_LEVEL",
    "BOWEN_DRAIN_DELAY",
)


def isolate(folder: str) -> None:
    for name in list(os.environ):
        if _OWN_SETTINGS.fullmatch(name) and name not in _KEPT:
            del os.environ[name]
    os.environ.update(BOWEN_HOME=folder, BOWEN_DEMO="on", BOWEN_CONFIG=os.devnull, BOWEN_KEYS_FILE=os.devnull)

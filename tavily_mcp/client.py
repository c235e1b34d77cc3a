"""The client. Its methods never raise: each gives a dict whose `error` is None on success."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Self

from providers.parsing.shapes import as_list, text
from providers.relay.rpc import ToolResult, tool_result
from providers.relay.text import Item, extract_answer, has_form, parse_items
from tavily_mcp.config import TavilyConfig
from tavily_mcp.connection import CallError, McpConnection

_SETTINGS = frozenset(field.name for field in fields(TavilyConfig))
_SEARCH_SETTINGS = ("max_results", "search_depth", "topic", "days", "include_answer")
_URL = re.compile(r"https?://[^\s<>\"')\]]+")
_FAILED_LINE = re.compile(r"^Failed: (.+?) \((.*)\)$", re.MULTILINE)
_NOTHING = ToolResult("", {}, failed=True)


class TavilyClient:
    """Calls Tavily's tools over MCP.

    In `**overrides`, a `TavilyConfig` field overrides that setting for one call. Any other name is passed to the tool.
    """

    def __init__(self, config: TavilyConfig | None = None) -> None:
        self.config = config or TavilyConfig.from_env()
        self._connection = McpConnection()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def search(self, query: str, **overrides: Any) -> dict[str, Any]:
        """Gives `items` (each with `title`, `url` and `snippet`), `answer`, `raw_text` and `error`."""
        result, error = self._call("search", {"query": query}, overrides)
        if error:
            return _failed_search(error)
        if has_form(result.text):
            items, answer = parse_items(result.text), extract_answer(result.text)
        elif "results" in result.document:  # Tavily's own JSON
            items = [
                Item(title=text(row.get("title")), url=row["url"], snippet=text(row.get("content")))
                for row in _rows(result.document, "results")
            ]
            answer = text(result.document.get("answer"))
        else:
            return _failed_search("the reply is not in the form of a search") | {"raw_text": result.text}
        return {"items": items, "answer": answer, "raw_text": result.text, "error": None}

    def extract(self, urls: str | Sequence[str], **overrides: Any) -> dict[str, Any]:
        """Gives `results` (each with `url`, `title` and `content`), `failed`, `truncated`, `raw_text` and `error`."""
        return _pages(*self._call("extract", {"urls": [urls] if isinstance(urls, str) else urls}, overrides))

    def crawl(self, url: str, **overrides: Any) -> dict[str, Any]:
        """Gives the same fields as `extract`."""
        return _pages(*self._call("crawl", {"url": url}, overrides))

    def map(self, url: str, **overrides: Any) -> dict[str, Any]:
        """Gives `urls`, `raw_text` and `error`."""
        result, error = self._call("map", {"url": url}, overrides)
        listed = result.document.get("urls") or result.document.get("results")
        urls = [each for each in as_list(listed) if isinstance(each, str)]
        return {"urls": urls or list(dict.fromkeys(_URL.findall(result.text))), "raw_text": result.text, "error": error}

    def _call(self, tool: str, subject: dict[str, Any], overrides: Mapping[str, Any]) -> tuple[ToolResult, str | None]:
        given = {name: value for name, value in overrides.items() if value is not None}
        config = replace(self.config, **{name: value for name, value in given.items() if name in _SETTINGS})
        arguments = {name: getattr(config, name) for name in _SEARCH_SETTINGS} if tool == "search" else {}
        arguments |= {name: value for name, value in given.items() if name not in _SETTINGS}
        try:
            result = tool_result(self._connection.call(config, tool, arguments | subject))
        except CallError as error:
            return _NOTHING, str(error)
        except Exception as error:  # such as a setting of the wrong type
            return _NOTHING, f"the call failed ({type(error).__name__})"
        if result.failed:
            error_text = text(result.document.get("error")) or result.text or "the tool failed"
            return ToolResult("", {"failed": _failures(result)}, failed=True), error_text
        return result, None


def call_tavily_search(query: str, **overrides: Any) -> dict[str, Any]:
    """Runs one search on a temporary client, configured from environment variables and `overrides`."""
    try:
        config = TavilyConfig(
            **{name: value for name, value in overrides.items() if name in _SETTINGS and value is not None}
        )
    except ValueError as error:
        return _failed_search(str(error))
    with TavilyClient(config) as client:
        return client.search(query, **overrides)


def _failed_search(error: str) -> dict[str, Any]:
    return {"items": [], "answer": "", "raw_text": "", "error": error}


def _pages(result: ToolResult, error: str | None) -> dict[str, Any]:
    pages = [
        {
            "url": row["url"],
            "title": text(row.get("title")),
            "content": text(row.get("content") or row.get("raw_content")),
        }
        for row in _rows(result.document, "results")
    ]
    failed = _failures(result)
    truncated = result.document.get("truncated") is True
    return {"results": pages, "failed": failed, "truncated": truncated, "raw_text": result.text, "error": error}


def _failures(result: ToolResult) -> list[dict[str, Any]]:
    """Returns the URLs that could not be read, with their errors.

    If every URL failed, the tool may return only an error text, so they are parsed from that.
    """
    listed = _rows(result.document, "failed") or _rows(result.document, "failed_results")
    if listed or not result.failed:
        return listed
    return [{"url": url, "error": cause} for url, cause in _FAILED_LINE.findall(result.text)]


def _rows(document: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    return [row for row in as_list(document.get(name)) if isinstance(row, dict) and text(row.get("url"))]

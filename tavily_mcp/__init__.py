"""A Python client for the Tavily tools at Bowen's `/api/mcp`, or at a Tavily MCP relay. It needs no Django."""

from providers.relay.text import extract_answer, parse_items
from tavily_mcp.client import TavilyClient, call_tavily_search
from tavily_mcp.config import TavilyConfig

__all__ = ["TavilyClient", "TavilyConfig", "call_tavily_search", "extract_answer", "parse_items"]

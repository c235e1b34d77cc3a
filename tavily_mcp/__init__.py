"""An alias of `bowen.tavily_mcp`, for existing code that imports `tavily_mcp`."""

from bowen.tavily_mcp import TavilyClient, TavilyConfig, call_tavily_search, extract_answer, parse_items

__all__ = ["TavilyClient", "TavilyConfig", "call_tavily_search", "extract_answer", "parse_items"]

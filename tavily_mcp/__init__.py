"""`bowen.tavily_mcp` under the name that its users already import."""

from bowen.tavily_mcp import TavilyClient, TavilyConfig, call_tavily_search, extract_answer, parse_items

__all__ = ["TavilyClient", "TavilyConfig", "call_tavily_search", "extract_answer", "parse_items"]

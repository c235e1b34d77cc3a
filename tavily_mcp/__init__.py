"""The name under which programs written for tavily_mcp import its client."""

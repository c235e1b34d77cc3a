"""The tools that MCP clients see, free of any transport."""

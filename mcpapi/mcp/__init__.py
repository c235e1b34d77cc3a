"""MCP over SSE, Streamable HTTP and stdio. Imports nothing, so that importing `framing` does not load Django."""

"""MCP over SSE, Streamable HTTP and stdio. Imports nothing, so that the framing loads no Django."""

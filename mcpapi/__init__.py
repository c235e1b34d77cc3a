"""The interfaces: MCP, REST and the routes of the tools that Bowen replaces."""

"""The protocol of tavily_mcp and its relays, for the provider, the tools and the client alike. Loads no Django."""

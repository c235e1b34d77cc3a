"""OAuth 2.1 for MCP clients. oauthlib runs the protocol; the consent page is in `bowen.account`."""

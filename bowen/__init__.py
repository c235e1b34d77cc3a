"""Bowen, a web-search gateway for AI agents. Imports nothing, so that its client loads no Django."""

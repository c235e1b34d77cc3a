"""Sends the sealed audit to other systems, at least once. No search waits for it."""

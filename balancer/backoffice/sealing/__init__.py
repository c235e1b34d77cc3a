"""Seals the audit and the history in a chain, and verifies it."""

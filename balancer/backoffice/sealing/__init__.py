"""Seals the audit and the history in a chain, and verifies it. `docs/seals.md` says what that proves."""

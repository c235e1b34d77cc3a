"""Finds what a policy forbids in a text. The stages `screen` and `enforce` act on it."""

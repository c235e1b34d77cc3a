"""Providers that are described by data: the kind `http`, and the presets."""

"""The search logic: chooses providers and keys, enforces limits, and caches and audits calls."""

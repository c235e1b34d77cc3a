"""Caches search results and pages, and lets identical calls in flight share one task."""

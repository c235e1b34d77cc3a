"""Scheduled work, as plain functions. No search depends on it."""

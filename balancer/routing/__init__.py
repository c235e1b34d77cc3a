"""Chooses the provider and key for a call. It does no I/O, and the time and random generator are passed in."""

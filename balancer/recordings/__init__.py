"""Recordings: calls kept with their replies, to be answered again with no provider."""

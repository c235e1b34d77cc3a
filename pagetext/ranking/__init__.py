"""Cuts texts into passages, scores them, and packs the best into a budget."""

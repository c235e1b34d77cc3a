"""Writes the manual's reference from the code. It is not part of the wheel."""

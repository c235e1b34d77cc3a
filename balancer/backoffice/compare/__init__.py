"""Compares providers on the same questions, to tell which is worth paying for."""

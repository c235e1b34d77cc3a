"""Reads HTML. It is parsed once and walked once, into boxes; the main text is chosen among those and written out."""

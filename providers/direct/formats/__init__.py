"""The parsers of HTML and PDF. Only worker processes import them."""

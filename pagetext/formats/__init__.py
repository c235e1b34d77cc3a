"""The parsers of HTML and PDF, which run in worker processes."""

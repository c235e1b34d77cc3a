"""A parser for each format of page, which run in worker processes."""

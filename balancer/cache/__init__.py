"""Search results and pages that are kept for reuse, and identical calls in flight that are shared."""

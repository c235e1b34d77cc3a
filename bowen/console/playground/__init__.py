"""The page that tries a search, compares providers, or shows the evidence chosen for a question."""

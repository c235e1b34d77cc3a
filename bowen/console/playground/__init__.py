"""The page that tries a search, or shows the evidence chosen for a question."""

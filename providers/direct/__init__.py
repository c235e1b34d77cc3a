"""Bowen's own page reader. The web process fetches pages, and worker processes parse them."""

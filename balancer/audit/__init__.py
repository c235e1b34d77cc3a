"""One row for every search, whatever fails."""

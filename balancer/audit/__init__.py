"""The audit log: one row for every search, even if the search fails or the database is down."""

"""Settings from flags, variables and files, and their import into the database."""

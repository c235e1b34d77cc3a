"""The REST API for searching and reading."""

"""The management API. It takes Django's ordinary way, since it uses the ORM."""

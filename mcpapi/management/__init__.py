"""The management API. It goes through Django's normal handler and middleware, since it uses the ORM."""

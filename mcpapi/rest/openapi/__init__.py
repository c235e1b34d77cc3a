"""The OpenAPI schema. Only the route that serves it imports this."""

"""What searches keep in the database and in Redis, always off the event loop."""

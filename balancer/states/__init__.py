"""The state of each provider and key, decided once for the admin, the monitor, the API and the terminal."""

"""The values that every layer shares: requests, replies, errors, callers and the configuration."""

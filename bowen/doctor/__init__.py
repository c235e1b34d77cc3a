"""What `bowen doctor` checks."""

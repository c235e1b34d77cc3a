"""What `bowen serve` runs."""

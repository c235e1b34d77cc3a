"""Post-processing of providers' results: cleaning, filtering, merging and cutting to `max_chars`."""

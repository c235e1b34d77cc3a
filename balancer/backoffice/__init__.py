"""What is done with the audit and the settings after a search: seals, sinks, reports, erasure and jobs."""

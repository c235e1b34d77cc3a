"""Making the calls: failover, rivals and probes, within one deadline."""

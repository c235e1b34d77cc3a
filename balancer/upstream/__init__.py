"""Making the calls: failover, hedges and probes, within one deadline."""

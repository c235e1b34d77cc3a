"""Calls the providers, with failover, hedged requests and breaker probes, within one deadline."""

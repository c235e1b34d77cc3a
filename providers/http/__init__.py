"""HTTP to providers: connection pools, proxies, TLS and bounded bodies."""

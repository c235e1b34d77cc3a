"""The benchmark and the fault drill. Every server in them is started on loopback, and every provider is simulated."""

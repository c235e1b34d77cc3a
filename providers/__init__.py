"""The upstreams: value types, errors, one adapter a provider, and the stored providers and keys."""

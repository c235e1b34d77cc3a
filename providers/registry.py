"""Every kind of provider, by name."""

from providers.adapter import Adapter

ADAPTERS: dict[str, Adapter] = {}

"""Every kind of provider, by name."""

from providers.adapter import Adapter
from providers.adapters.tavily import Tavily

ADAPTERS: dict[str, Adapter] = {
    "tavily": Tavily(),
}

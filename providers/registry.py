"""Every kind of provider, by name."""

import logging
from importlib.metadata import entry_points

from providers.adapter import Adapter
from providers.adapters.bing import Bing
from providers.adapters.bing_web import BingWeb
from providers.adapters.bocha import Bocha
from providers.adapters.brave import Brave
from providers.adapters.duckduckgo import DuckDuckGo
from providers.adapters.exa import Exa
from providers.adapters.exa_free import ExaFree
from providers.adapters.firecrawl import Firecrawl
from providers.adapters.llm import Llm
from providers.adapters.model import Model
from providers.adapters.parallel_free import ParallelFree
from providers.adapters.perplexity import Perplexity
from providers.adapters.searxng import SearXNG
from providers.adapters.serper import Serper
from providers.adapters.tavily import Tavily
from providers.adapters.tavily_free import TavilyFree
from providers.adapters.tavily_mcp import TavilyMcp
from providers.declared.adapter import Http
from providers.direct.adapter import Direct
from providers.presets import PRESETS

_VENDORS = (Tavily, Brave, Exa, Firecrawl, Bing, DuckDuckGo, BingWeb, SearXNG, Serper, Perplexity, Bocha, Llm)
_FREE_TIERS = (ExaFree, ParallelFree, TavilyFree)
# The order of the kinds that take no key sets their first priorities, so add a new one after the others.
_KINDS = (*_VENDORS, Model, TavilyMcp, Direct, *_FREE_TIERS, Http, *PRESETS)

ADAPTERS: dict[str, Adapter] = {kind.kind: kind() for kind in _KINDS}


def _add_plug_ins() -> None:
    """Registers the installed plug-ins. A broken one is skipped, so the other providers still search."""
    for entry in entry_points(group="bowen.providers"):
        try:
            adapter = entry.load()()
            if not isinstance(adapter, Adapter) or not adapter.label or adapter.kind in ADAPTERS:
                raise TypeError("it must be an Adapter class with a label and a kind of its own")
        except Exception as error:
            logging.getLogger(__name__).warning("The plug-in %s was skipped: %r", entry.name, error)
        else:
            ADAPTERS[adapter.kind] = adapter


_add_plug_ins()

KEYLESS_ENGINES = tuple(kind for kind, adapter in ADAPTERS.items() if adapter.role == "public_engine")

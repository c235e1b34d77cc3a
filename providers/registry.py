"""Every kind of provider, by name."""

from providers.adapter import Adapter
from providers.adapters.bing import Bing
from providers.adapters.bing_web import BingWeb
from providers.adapters.bocha import Bocha
from providers.adapters.brave import Brave
from providers.adapters.duckduckgo import DuckDuckGo
from providers.adapters.exa import Exa
from providers.adapters.firecrawl import Firecrawl
from providers.adapters.perplexity import Perplexity
from providers.adapters.searxng import SearXNG
from providers.adapters.serper import Serper
from providers.adapters.tavily import Tavily

ADAPTERS: dict[str, Adapter] = {
    "tavily": Tavily(),
    "brave": Brave(),
    "exa": Exa(),
    "firecrawl": Firecrawl(),
    "bing": Bing(),
    "duckduckgo": DuckDuckGo(),
    "bing_web": BingWeb(),
    "searxng": SearXNG(),
    "serper": Serper(),
    "perplexity": Perplexity(),
    "bocha": Bocha(),
}

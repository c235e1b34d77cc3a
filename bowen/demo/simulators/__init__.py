"""Simulated providers for the demo, the tests and the benchmark. They make no outside call."""

from bowen.demo.simulators.bing import BingSimulator
from bowen.demo.simulators.bing_web import BingWebSimulator
from bowen.demo.simulators.bocha import BochaSimulator
from bowen.demo.simulators.brave import BraveSimulator
from bowen.demo.simulators.duckduckgo import DuckDuckGoSimulator
from bowen.demo.simulators.exa import ExaSimulator
from bowen.demo.simulators.firecrawl import FirecrawlSimulator
from bowen.demo.simulators.free_tiers import ExaFreeSimulator, ParallelFreeSimulator, TavilyFreeSimulator
from bowen.demo.simulators.host import SimulatorHost
from bowen.demo.simulators.llm import LlmSimulator
from bowen.demo.simulators.messages import SeenCall, SimReply, SimRequest
from bowen.demo.simulators.model import ModelSimulator
from bowen.demo.simulators.perplexity import PerplexitySimulator
from bowen.demo.simulators.presets import PRESET_SIMULATORS
from bowen.demo.simulators.searxng import SearXNGSimulator
from bowen.demo.simulators.serper import SerperSimulator
from bowen.demo.simulators.simulator import Behaviour, Fault, Simulator
from bowen.demo.simulators.tavily import TavilySimulator
from bowen.demo.simulators.tavily_mcp import TavilyMcpSimulator

__all__ = [
    "SIMULATORS",
    "Behaviour",
    "Fault",
    "SeenCall",
    "SimReply",
    "SimRequest",
    "Simulator",
    "SimulatorHost",
]

SIMULATORS: dict[str, type[Simulator]] = {
    "tavily": TavilySimulator,
    "brave": BraveSimulator,
    "exa": ExaSimulator,
    "firecrawl": FirecrawlSimulator,
    "bing": BingSimulator,
    "duckduckgo": DuckDuckGoSimulator,
    "bing_web": BingWebSimulator,
    "exa_free": ExaFreeSimulator,
    "parallel_free": ParallelFreeSimulator,
    "tavily_free": TavilyFreeSimulator,
    "searxng": SearXNGSimulator,
    "serper": SerperSimulator,
    "perplexity": PerplexitySimulator,
    "bocha": BochaSimulator,
    "llm": LlmSimulator,
    "model": ModelSimulator,
    "tavily_mcp": TavilyMcpSimulator,
    **PRESET_SIMULATORS,
}

"""The demo's providers: each a simulated server on loopback."""

from bowen.demo.simulators import SIMULATORS, SimulatorHost
from providers.models import Provider

# Each provider's priority, usual latency in seconds, and keys: sound ones, or with the fault named.
_CAST = {
    "tavily": (0, 0.12, (None, None, "invalid")),
    "brave": (1, 0.08, (None, "spent")),
    "exa": (2, 0.2, (None,)),
    "firecrawl": (3, 0.3, (None,)),
    "duckduckgo": (0, 0.15, ()),
    "bing_web": (10, 0.15, ()),
}


def set_stage(host: SimulatorHost) -> None:
    for kind, (priority, latency, faults) in _CAST.items():
        simulator = SIMULATORS[kind]()
        simulator.record, simulator.behaviour.latency = False, latency
        fields = {"kind": kind, "priority": priority, "base_url": host.start(simulator)}
        provider, _ = Provider.objects.update_or_create(name=kind, defaults=fields)
        for fault in faults:
            key = simulator.new_key()
            simulator.keys[key].fault = fault  # type: ignore[assignment]
            provider.add_keys([key], label=f"Simulated, always {fault}" if fault else "Simulated", source="demo")

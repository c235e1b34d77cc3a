"""Fits a tool's schema to what one caller can use, so that a model is not offered a choice that must fail."""

from typing import get_args

from balancer.core.callers import ClientConfig
from balancer.core.request import MODES, describe_modes
from balancer.gateway import Gateway
from mcpapi.tools.tool import Schema, Tool
from providers.values import Topic

_MAX_NAMES_CHARS = 300


def listed_schema(tool: Tool, gateway: Gateway, client: ClientConfig) -> Schema:
    """The tool's arguments, with the modes, topics and providers that are usable now."""
    fields = dict(tool.input_schema["properties"])
    usable = [pool.config for pool in gateway.pools.nameable_by(client, "search", "answer")]
    if not usable:
        # Offer every choice: a client keeps the tool list for its whole session, and a key may be added soon.
        return tool.input_schema
    if fields.get("mode", {}).get("enum") == list(MODES):
        searchers = [each.adapter for each in usable if "search" in each.adapter.operations]
        works = {
            "free": any(each.role == "public_engine" for each in searchers),
            "answer": any("answer" in each.adapter.operations for each in usable),
        }
        modes = {mode: meaning for mode, meaning in MODES.items() if works.get(mode, bool(searchers))}
        fields["mode"] = fields["mode"] | {"enum": list(modes), "description": describe_modes(modes)}
    if fields.get("topic", {}).get("enum") == list(get_args(Topic)):
        topics = [topic for topic in get_args(Topic) if any(topic in each.adapter.topics for each in usable)]
        fields["topic"] = fields["topic"] | {"enum": topics}
    if "providers" in fields:
        names = ", ".join(each.name + " (private: used only when named)" * each.private for each in usable)
        names = names if len(names) <= _MAX_NAMES_CHARS else names[:_MAX_NAMES_CHARS].rpartition(",")[0]
        fields["providers"] = fields["providers"] | {"description": f"Providers to prefer, in order, from: {names}."}
    return tool.input_schema | {"properties": fields}

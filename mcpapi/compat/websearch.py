"""web-search-mcp's plain HTTP route."""

from collections.abc import Iterator
from typing import Any

from balancer.core.errors import SearchError
from balancer.core.request import SearchRequest, parse
from balancer.pipeline import search
from mcpapi.rest.lean import LeanView
from mcpapi.tools.answer import search_fields
from mcpapi.tools.tool import McpToolCall


class AnswerView(LeanView):
    interface = "websearch"

    async def post(self) -> object:
        """Ask the LLM gateways, in turn, for an answer with its sources."""
        fields = search_fields(McpToolCall(self.gateway, self.caller, self.given()))
        reply = await search(self.gateway, parse(SearchRequest, fields, self.caller.client.defaults), self.caller)
        pool = self.gateway.pools.by_name.get(reply.provider)
        options = pool.config.keys[0].endpoint.options if pool and pool.config.keys else {}
        return {
            "ok": True,
            "query": reply.query,
            "answer": reply.answer,
            "sources": [result.url for result in reply.results],
            "provider": reply.provider,
            "model": reply.model,
            "format": options.get("format", "chat"),
            "latencyMs": reply.latency_ms,
            "id": reply.id,
            "cached": reply.cached,
            "notes": reply.notes,
        }

    def error_reply(self, error: SearchError) -> tuple[int, object]:
        body = {"ok": False, "error": error.message, "errors": list(_by_model(error))}
        # web-search-mcp's callers expect 502 whenever every gateway fails, even by a timeout.
        return 502 if error.status == 504 else error.status, body


def _by_model(error: SearchError) -> Iterator[dict[str, Any]]:
    for attempt in error.attempts:
        if not attempt.by_model:
            yield {"provider": attempt.provider, "model": None, "error": attempt.detail or attempt.outcome.value}
        for model, cause in (attempt.by_model or {}).items():
            yield {"provider": attempt.provider, "model": model, "error": cause}

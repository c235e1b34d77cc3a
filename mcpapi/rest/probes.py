"""The health, readiness and status routes."""

from balancer import status
from balancer.core.errors import ErrorCode, SearchError
from mcpapi.mcp import sse
from mcpapi.rest.lean import LeanView


class OpenView(LeanView):
    """Answers without a token, even where searching needs one. A wrong token is still refused."""

    answers_head = True

    async def identify(self) -> None:
        try:
            await super().identify()
        except SearchError:
            if self.access.token():
                raise


class HealthView(OpenView):
    async def get(self) -> object:
        """Whether Bowen is up. Those who may search also get each provider's name and timeout."""
        return status.health(self.gateway, detailed=hasattr(self, "caller"))


class ReadyView(OpenView):
    async def get(self) -> object:
        """200 while this node can serve searches."""
        if reason := status.not_ready(self.gateway):
            raise SearchError(503, ErrorCode.NOT_READY, reason, retry_after=1)
        return {"status": "ready"}


class StatusView(LeanView):
    async def get(self) -> object:
        """Providers, their active keys, the cache, and whether the caller's default search would be served."""
        search = await status.default_search(self.gateway, self.caller.client)
        return status.status(self.gateway) | {"search": search, "streams": len(sse.streams)}

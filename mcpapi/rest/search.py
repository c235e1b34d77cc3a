"""The REST views that search."""

from rest_framework.request import Request
from rest_framework.response import Response

from balancer.core.context_request import ContextRequest, context_defaults
from balancer.core.request import SearchRequest, parse
from balancer.pipeline import context, search
from mcpapi.rest.lean import LeanView


class SearchView(LeanView):
    async def post(self, request: Request) -> Response:
        """Search the web."""
        asked = parse(SearchRequest, self.given(request), self.caller.client.defaults)
        reply = await search(self.gateway, asked, self.caller)
        return Response(reply.body())

    async def get(self, request: Request) -> Response:
        """Search the web, with the fields as parameters."""
        return await self.post(request)


class ContextView(LeanView):
    async def post(self, request: Request) -> Response:
        """Answer a question with the best passages of the pages that a search finds."""
        asked = parse(ContextRequest, self.given(request), context_defaults(self.caller.client.defaults))
        reply = await context(self.gateway, asked, self.caller)
        return Response(reply.body())

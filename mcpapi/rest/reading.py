"""The REST views that read pages."""

from rest_framework.request import Request
from rest_framework.response import Response

from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.request import parse
from balancer.pipeline import crawl, extract, map_site
from mcpapi.rest.lean import LeanView


class ExtractView(LeanView):
    async def post(self, request: Request) -> Response:
        """Read pages."""
        reply = await extract(self.gateway, parse(ExtractRequest, self.given(request)), self.caller)
        return Response(reply.body())


class CrawlView(LeanView):
    async def post(self, request: Request) -> Response:
        """Read a page, and the pages of its site that it leads to."""
        reply = await crawl(self.gateway, parse(CrawlRequest, self.given(request)), self.caller)
        return Response(reply.body())


class MapView(LeanView):
    async def post(self, request: Request) -> Response:
        """List a site's URLs."""
        reply = await map_site(self.gateway, parse(MapRequest, self.given(request)), self.caller)
        return Response(reply.body())

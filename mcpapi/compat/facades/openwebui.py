"""Open WebUI's external search engine and external web loader."""

from balancer.core.reading_request import ExtractRequest
from balancer.core.request import parse
from balancer.pipeline import extract, search
from mcpapi.compat.facades.facade import Facade


class OpenWebUISearchView(Facade):
    interface = "openwebui"
    takes_providers = False
    field_names = {"max_results": "count"}

    async def post(self) -> object:
        given = self.fields()
        asked = self.search_request({"query": given.get("query"), "max_results": given.get("count")})
        reply = await search(self.gateway, asked, self.caller)
        return [{"link": each.url, "title": each.title, "snippet": each.snippet} for each in reply.results]


class OpenWebUILoaderView(Facade):
    interface = "openwebui"
    takes_providers = False

    async def post(self) -> object:
        """Reads the pages. Any that fail are left out, since Open WebUI's format cannot report them."""
        asked = parse(ExtractRequest, {"urls": self.fields().get("urls")})
        pages = (await extract(self.gateway, asked, self.caller)).results
        return [{"page_content": each.content, "metadata": {"source": each.url, "title": each.title}} for each in pages]

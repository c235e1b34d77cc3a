"""The REST views that search, answer and read pages."""

from typing import Annotated, Any

from pydantic import Field, SkipValidation

from balancer.batch import MAX_SEARCHES, search_all
from balancer.core.answer_reply import AnswerEvent, AnswerStart
from balancer.core.answer_request import AnswerRequest
from balancer.core.context_request import ContextRequest, context_defaults
from balancer.core.errors import SearchError
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.request import Parsed, Request, SearchRequest, parse
from balancer.pipeline import answer, context, crawl, extract, map_site, search, stream_answer
from mcpapi.rest.lean import LeanView
from mcpapi.rest.streams import answer_frames, sse


class SearchView(LeanView):
    async def post(self) -> object:
        """Search the web."""
        asked = parse(SearchRequest, self.given(), self.caller.client.defaults)
        reply = await search(self.gateway, asked, self.caller)
        return reply.body()

    async def get(self) -> object:
        """Search the web, with the fields as parameters."""
        return await self.post()


class ContextView(LeanView):
    async def post(self) -> object:
        """Answer a question with the best passages of the pages that a search finds."""
        asked = parse(ContextRequest, self.given(), context_defaults(self.caller.client.defaults))
        reply = await context(self.gateway, asked, self.caller)
        return reply.body()


class CitedAnswerView(LeanView):
    async def post(self) -> object:
        """Have a model answer a question from the best passages, and check its citations.

        With `stream`, the reply is server-sent events: `sources`, any number of `text`, and then `done` or `error`.
        """
        asked = parse(AnswerRequest, self.given(), context_defaults(self.caller.client.defaults))
        if asked.request.stream:
            events = stream_answer(self.gateway, asked, self.caller)
            return answer_frames(events, _frame, lambda error: sse(error.body(), "error"))
        return (await answer(self.gateway, asked, self.caller)).body()


def _frame(event: AnswerEvent) -> bytes:
    if isinstance(event, str):
        return sse({"text": event}, "text")
    return sse(event.body(), "sources" if isinstance(event, AnswerStart) else "done")


class ExtractView(LeanView):
    async def post(self) -> object:
        """Read pages."""
        reply = await extract(self.gateway, parse(ExtractRequest, self.given()), self.caller)
        return reply.body()


class CrawlView(LeanView):
    async def post(self) -> object:
        """Read a page, and the pages of its site that it leads to."""
        reply = await crawl(self.gateway, parse(CrawlRequest, self.given()), self.caller)
        return reply.body()


class MapView(LeanView):
    async def post(self) -> object:
        """List a site's URLs."""
        reply = await map_site(self.gateway, parse(MapRequest, self.given()), self.caller)
        return reply.body()


class BatchRequest(Request):
    # Each is validated on its own, so that a bad one fails alone.
    searches: Annotated[list[SkipValidation[SearchRequest]], Field(min_length=1, max_length=MAX_SEARCHES)] = Field(
        description=f"Up to {MAX_SEARCHES} searches."
    )
    unique: bool = Field(False, description="Drop the results that an earlier reply holds.")


class BatchView(LeanView):
    async def post(self) -> object:
        """Make several searches side by side.

        The status is 200 even if some fail: `replies` has a reply or an error for each, in order.
        """
        batch = parse(BatchRequest, self.given()).request
        if unknown := list(batch.model_extra or ()):
            name = self.gateway.screen_of(self.caller.client).scrubbed(unknown[0][:1000])
            raise SearchError.bad_input(name[:60], "is not a field of a batch; put it in each search")
        requests = [self._parsed(each) for each in batch.searches]
        ends = await search_all(self.gateway, requests, self.caller, unique=batch.unique)
        return {"replies": [end.body() for end in ends]}

    def _parsed(self, entry: Any) -> Parsed[SearchRequest] | SearchError:
        try:
            fields = {"query": entry} if isinstance(entry, str) else entry
            return parse(SearchRequest, fields, self.caller.client.defaults)
        except SearchError as error:
            return error

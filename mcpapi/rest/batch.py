"""The REST view that makes several searches in one call."""

from typing import Annotated, Any

from pydantic import Field, SkipValidation
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.batch import MAX_SEARCHES, search_all
from balancer.core import request as core_request
from balancer.core.errors import SearchError
from balancer.core.request import SearchRequest, parse
from mcpapi.rest.lean import LeanView


class BatchRequest(core_request.Request):
    # Each is validated on its own, so that a bad one fails alone.
    searches: Annotated[list[SkipValidation[SearchRequest]], Field(min_length=1, max_length=MAX_SEARCHES)] = Field(
        description=f"Up to {MAX_SEARCHES} searches."
    )
    unique: bool = Field(False, description="Drop the results that an earlier reply holds.")


class BatchView(LeanView):
    async def post(self, request: Request) -> Response:
        """Make several searches side by side.

        The status is 200 even if some fail: `replies` has a reply or an error for each, in order.
        """
        batch = parse(BatchRequest, self.given(request))
        if unknown := list(batch.model_extra or ()):
            name = self.gateway.screen_of(self.caller.client).scrubbed(unknown[0][:1000])
            raise SearchError.bad_input(name[:60], "is not a field of a batch; put it in each search")
        requests = [self._parsed(each) for each in batch.searches]
        ends = await search_all(self.gateway, requests, self.caller, unique=batch.unique)
        return Response({"replies": [end.body() for end in ends]})

    def _parsed(self, entry: Any) -> SearchRequest | SearchError:
        try:
            fields = {"query": entry} if isinstance(entry, str) else entry
            return parse(SearchRequest, fields, self.caller.client.defaults)
        except SearchError as error:
            return error

"""The base of adapters for a vendor's free tier, which takes no key and gives each address an allowance."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from providers.adapter import Adapter
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply
from providers.parsing.complaints import retry_after
from providers.parsing.markup import one_line
from providers.relay import rpc
from providers.values import Endpoint, Query

_LIMIT_STATUSES = frozenset({402, 429, 432, 433})
_DENIALS = frozenset({401, 403})
_LIMIT_WORDS = re.compile(r"rate.?limit|too many requests|quota", re.IGNORECASE)
_USED_UP = "the free allowance is used up for now"
_MIN_WAIT = 1.0


class FreeTier(Adapter):
    """Any refusal counts as a block, so that every process leaves the vendor alone for as long as it asks."""

    role = "public_engine"
    needs_key = False
    notice = "Queries go to this vendor under its own terms. Its allowance is for one address, and suits one person."

    keyed_kind: ClassVar[str]  # the same vendor's kind that takes a key

    def credits(self, query: Query) -> float:
        return 0

    def named_wait(self, reply: Reply) -> float | None:
        """The seconds that an error reply asks Bowen to wait, if it says."""
        return retry_after(reply.headers)

    def classify(self, reply: Reply) -> ProviderError | None:
        if not (error := super().classify(reply)):
            return None
        wait = self.named_wait(reply)
        # The vendor's own text is left out: it tells an agent how to sign up or pay for more.
        if reply.status in _LIMIT_STATUSES:
            cause = _USED_UP
        elif reply.status in _DENIALS or wait is not None:
            cause = "it turns this address away for now"
        else:
            return error
        wait = None if wait is None else max(wait, _MIN_WAIT)
        return ProviderError(Outcome.BLOCKED, f"HTTP {reply.status}: {cause}", retry_after=wait)


class FreeMcpTier(FreeTier):
    """A free tier that is one tool of an MCP server, which needs no handshake."""

    tool: ClassVar[str]

    def arguments(self, query: Query, endpoint: Endpoint) -> Mapping[str, Any]:
        raise NotImplementedError

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        body = rpc.tool_call(1, self.tool, self.arguments(query, endpoint))
        return Call("POST", f"{endpoint.base_url}/mcp", dict(rpc.HEADERS), json=body)

    def tool_result(self, reply: Reply) -> rpc.ToolResult:
        """What the tool gave. Raises ProviderError if it failed, which a server may report with status 200."""
        try:
            result = rpc.tool_result(rpc.result_of(reply))
        except ProviderError as error:
            failure = error
        else:
            if not result.failed:
                return result
            failure = ProviderError(Outcome.OUTAGE, one_line(result.text) or "the tool failed")
        if _LIMIT_WORDS.search(failure.message):
            raise ProviderError(Outcome.BLOCKED, _USED_UP, retry_after=self.named_wait(reply))
        raise failure

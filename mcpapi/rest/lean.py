"""Views that are awaited straight from the router.

Django's handler and middleware cost a thread and several milliseconds a request. These views use neither, so
they must not touch the ORM or block.
"""

from functools import cached_property
from types import AsyncGeneratorType
from typing import Any
from urllib.parse import unquote

from django.core.exceptions import TooManyFieldsSent
from django.http import QueryDict

from balancer.core.callers import Caller
from balancer.core.errors import SearchError
from balancer.gateway import Gateway
from mcpapi.asgi import (
    App,
    Receive,
    Scope,
    Send,
    cancelled_if_the_caller_leaves,
    method_not_allowed,
    parse_json,
    read_body,
    respond_json,
)
from mcpapi.auth.access import Access
from mcpapi.rest.streams import send_events


class LeanView:
    """A view whose async `get`, `post` or `delete` returns a JSON body, or an async generator of server-sent events."""

    interface = "rest"  # the interface name recorded in the audit
    answers_head = False  # whether HEAD is allowed; on a search it would spend credit on a reply that nobody gets
    access: Access
    caller: Caller
    scope: Scope
    _body: bytes

    @property
    def gateway(self) -> Gateway:
        return self.access.gateway

    @cached_property
    def params(self) -> QueryDict:
        return QueryDict(self.scope["query_string"].decode())

    @cached_property
    def data(self) -> Any:
        """The parsed body, whatever its Content-Type claims: many clients send the wrong one."""
        return self.parse_body(self._body) if self._body and self.scope["method"] == "POST" else {}

    def parse_body(self, body: bytes) -> Any:
        return parse_json(body)

    async def identify(self) -> None:
        """Sets `caller` by the headers, before the body is read. Raises SearchError."""
        self.caller = await self.access.caller(self.interface)

    async def identify_by_body(self) -> None:
        """A hook, run after the body is read, for views whose callers may send their token in the body."""

    def error_reply(self, error: SearchError) -> tuple[int, object]:
        """The status and the body to send."""
        return error.status, error.body()

    def given(self) -> Any:
        """The body of a POST, or the parameters of a GET with repeats joined by commas."""
        if self.scope["method"] == "POST":
            return self.data
        unquote(self.scope["query_string"].decode(), errors="strict")  # raises on bad UTF-8, which Django would accept
        return {name: ",".join(filter(None, values)) for name, values in self.params.lists()}

    @classmethod
    def as_asgi(cls) -> App:
        allowed = [name.upper() for name in ("get", "post", "delete") if hasattr(cls, name)]

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            view = cls()
            view.access, view.scope = Access.of(scope), scope
            if scope["method"] == "HEAD" and cls.answers_head:
                scope["method"] = "GET"  # the server drops the body
            status, headers = 200, None
            try:
                if scope["method"] not in allowed:
                    raise method_not_allowed(*allowed)
                body = await view._answer(receive)
                if isinstance(body, AsyncGeneratorType):
                    await send_events(body, send, receive)
                    return
            except SearchError as error:
                view.gateway.count_refusal(error)
                (status, body), headers = view.error_reply(error), error.headers()
            await respond_json(send, status, body, headers)

        app.view_class = cls  # type: ignore[attr-defined]
        return app

    async def _answer(self, receive: Receive) -> object:
        await self.identify()
        self._body = await read_body(receive)
        try:
            await self.identify_by_body()
            with cancelled_if_the_caller_leaves(receive):
                return await getattr(self, self.scope["method"].lower())()
        except (TooManyFieldsSent, UnicodeDecodeError):
            raise SearchError.bad_input(None, "The query string is too long or not UTF-8.") from None

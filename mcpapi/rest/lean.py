"""DRF views awaited straight from the router.

Django's handler and middleware cost a thread and several milliseconds a request. These views use neither, so
they must not touch the ORM or block.
"""

from functools import cached_property
from io import BytesIO
from types import AsyncGeneratorType
from typing import Any
from urllib.parse import unquote

from django.core.exceptions import SuspiciousOperation
from django.core.handlers.asgi import ASGIRequest
from rest_framework.request import Request
from rest_framework.views import APIView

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
    read_body,
    respond,
)
from mcpapi.auth.access import Access
from mcpapi.rest.formats import FirstOfEach, JsonParser, JsonRenderer
from mcpapi.rest.streams import send_events


class LeanView(APIView):
    """A DRF view whose async handlers return the body to render, or an async generator of server-sent events."""

    authentication_classes = ()  # `identify` does this, since it has to await
    parser_classes = (JsonParser,)
    renderer_classes = (JsonRenderer,)
    http_method_names = ["get", "post"]

    interface = "rest"  # the interface name recorded in the audit
    answers_head = False  # whether HEAD is allowed; on a search it would spend credit on a reply that nobody gets
    access: Access
    caller: Caller
    _scope: Scope
    _body: bytes

    @property
    def gateway(self) -> Gateway:
        return self.access.gateway

    @cached_property
    def request(self) -> Request:  # type: ignore[override]
        """DRF's request, which a plain JSON POST never needs. It is read as UTF-8, whatever charset it claims."""
        headers = [
            (name, value.partition(b";")[0] if name == b"content-type" else value)
            for name, value in self._scope["headers"]
        ]
        inner = ASGIRequest({**self._scope, "headers": headers}, BytesIO(self._body))
        inner.META["CONTENT_LENGTH"] = len(self._body)  # a chunked request has none, and DRF would read nothing
        request = Request(inner, self.get_parsers(), negotiator=FirstOfEach())
        del request.parser_context["request"]  # this cycle would keep the body until the next garbage collection
        return request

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
        if self._scope["method"] == "POST":
            only_json = self._body and self.parser_classes == (JsonParser,)
            return JsonParser().parse(BytesIO(self._body)) if only_json else self.request.data
        unquote(self.request.META["QUERY_STRING"], errors="strict")  # raises on bad UTF-8, which Django would accept
        return {name: ",".join(filter(None, values)) for name, values in self.request.query_params.lists()}

    @classmethod
    def as_asgi(cls) -> App:
        allowed = [name.upper() for name in cls.http_method_names if hasattr(cls, name)]
        renderer = cls.renderer_classes[0]()

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            view = cls()
            view.access, view._scope = Access.of(scope), scope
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
            await respond(send, status, renderer.render(body), renderer.media_type, headers)

        app.view_class = cls  # type: ignore[attr-defined]
        return app

    async def _answer(self, receive: Receive) -> object:
        await self.identify()
        self._body = await read_body(receive)
        try:
            await self.identify_by_body()
            with cancelled_if_the_caller_leaves(receive):
                return await getattr(self, self._scope["method"].lower())()
        except (SuspiciousOperation, UnicodeDecodeError):
            raise SearchError.bad_input(None, "The query string is too long or not UTF-8.") from None

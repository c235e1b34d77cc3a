"""DRF views awaited straight from the router.

Django's handler and middleware cost a thread and several milliseconds a request. These views use neither, so
they must not touch the ORM or block.
"""

from io import BytesIO
from typing import Any
from urllib.parse import unquote

from django.core.exceptions import SuspiciousOperation
from django.core.handlers.asgi import ASGIRequest
from django.utils.functional import SimpleLazyObject
from rest_framework.request import Request
from rest_framework.response import Response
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
from mcpapi.rest.streams import EventStream


def _django_request(scope: Scope, body: bytes) -> ASGIRequest:
    """Django's request. It is decoded as UTF-8, whatever charset its Content-Type claims."""
    headers = [
        (name, value.partition(b";")[0] if name == b"content-type" else value) for name, value in scope["headers"]
    ]
    request = ASGIRequest({**scope, "headers": headers}, BytesIO(body))
    request.META["CONTENT_LENGTH"] = len(body)  # a chunked request has none, and DRF would read nothing
    return request


class LeanView(APIView):
    """A DRF view with async handlers, run without Django's handler. `error_response` renders any SearchError."""

    authentication_classes = ()  # `identify` does this, since it has to await
    parser_classes = (JsonParser,)
    renderer_classes = (JsonRenderer,)
    http_method_names = ["get", "post"]

    interface = "rest"  # the interface name recorded in the audit
    answers_head = False  # whether HEAD is allowed; on a search it would spend credit on a reply that nobody gets
    access: Access
    caller: Caller
    _method: str
    _body: bytes

    @property
    def gateway(self) -> Gateway:
        return self.access.gateway

    async def identify(self) -> None:
        """Sets `caller` by the headers, before the body is read. Raises SearchError."""
        self.caller = await self.access.caller(self.interface)

    async def identify_by_body(self, request: Request) -> None:
        """A hook, run after the body is read, for views whose callers may send their token in the body."""

    def error_response(self, error: SearchError) -> Response:
        return Response(error.body(), error.status, headers=error.headers())

    def given(self, request: Request) -> Any:
        """The body of a POST, or the parameters of a GET with repeats joined by commas."""
        if self._method == "POST":
            only_json = self._body and self.parser_classes == (JsonParser,)
            return JsonParser().parse(BytesIO(self._body)) if only_json else request.data
        unquote(request.META["QUERY_STRING"], errors="strict")  # raises on bad UTF-8, which Django would accept
        return {name: ",".join(filter(None, values)) for name, values in request.query_params.lists()}

    @classmethod
    def as_asgi(cls) -> App:
        allowed = [name.upper() for name in cls.http_method_names if hasattr(cls, name)]

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            view = cls()
            view.access = Access.of(scope)
            if scope["method"] == "HEAD" and cls.answers_head:
                scope["method"] = "GET"  # the server drops the body
            try:
                if scope["method"] not in allowed:
                    raise method_not_allowed(*allowed)
                await view.identify()
                response = await view._answer(scope, await read_body(receive), receive)
                if isinstance(response, EventStream):
                    await response.send_to(send, receive)
                    return
            except SearchError as error:
                view.gateway.count_refusal(error)
                response = view.error_response(error)
            except (SuspiciousOperation, UnicodeDecodeError):
                response = view.error_response(
                    SearchError.bad_input(None, "The query string is too long or not UTF-8.")
                )
            renderer = view.renderer_classes[0]()
            headers = {name: value for name, value in response.items() if name != "Content-Type"}
            await respond(send, response.status_code, renderer.render(response.data), renderer.media_type, headers)

        app.view_class = cls  # type: ignore[attr-defined]
        return app

    async def _answer(self, scope: Scope, body: bytes, receive: Receive) -> Response:
        self._method, self._body = scope["method"], body
        made: list[Request] = []

        def make_request() -> Request:
            made.append(Request(_django_request(scope, body), self.get_parsers(), negotiator=FirstOfEach()))
            return made[0]

        request: Any = SimpleLazyObject(make_request)  # a plain JSON POST never needs it
        try:
            await self.identify_by_body(request)
            with cancelled_if_the_caller_leaves(receive):
                response: Response = await getattr(self, self._method.lower())(request)
        finally:
            for each in made:  # it refers to itself, and would keep its body until the next garbage collection
                each.parser_context.clear()
        return response

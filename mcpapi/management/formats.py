"""JSON in and JSON out, whatever the headers claim: many clients send the wrong ones."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

import orjson
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from balancer.core.errors import SearchError
from mcpapi.asgi import parse_json
from providers.validators import is_storable


class StorableJsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = parse_json(stream.read())
        if not isinstance(body, dict):
            raise SearchError.bad_input(None, "The request must be a JSON object.")
        for name, value in body.items():
            if not is_storable(name):
                raise SearchError.bad_input(None, "A field's name holds a character that cannot be stored.")
            if not is_storable(value):
                problem = "holds a NUL, half a surrogate pair, a number out of range or too deep a nesting"
                raise SearchError.bad_input(name[:64], problem)
        return body


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Mapping[str, Any] | None = None
    ) -> bytes:
        return b"" if data is None else orjson.dumps(data)


class FirstOfEach(BaseContentNegotiation):
    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type

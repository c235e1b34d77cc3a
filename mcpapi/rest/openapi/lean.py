"""Adds the `LeanView` routes to the OpenAPI schema. Describing them here keeps schema imports out of the views."""

import inspect
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from balancer.core.answer_reply import AnswerReply
from balancer.core.answer_request import AnswerRequest
from balancer.core.context_reply import ContextReply
from balancer.core.context_request import ContextRequest
from balancer.core.reading_reply import MapReply, ReadingReply
from balancer.core.reading_request import CrawlRequest, ExtractRequest, MapRequest
from balancer.core.reply import SearchReply
from balancer.core.request import SearchRequest
from mcpapi.rest.me import Me
from mcpapi.rest.openapi import shapes
from mcpapi.rest.openapi.errors import Json, as_json, failures, reference
from mcpapi.rest.openapi.shapes import body_of
from mcpapi.rest.search import BatchRequest
from mcpapi.routes import ROUTES

_ANY_ROUTE = (400, 401, 403, 413)
_A_SITE = "https://example.com/"
_UPSTREAM = (404, 409, 429, 502, 503, 504)


class Described(NamedTuple):
    tag: str
    request: Any
    reply: Any
    failures: tuple[int, ...] = _UPSTREAM
    example: Json | None = None
    failure_shapes: tuple[Any, ...] = (shapes.Failure,)


# The facades are left out: they copy other products' APIs, which those products document.
DESCRIBED = {
    "api/v1/search": Described("search", SearchRequest, body_of(SearchReply), example={"query": "tides"}),
    "api/v1/batch": Described("search", BatchRequest, shapes.BatchReply, (), {"searches": [{"query": "tides"}]}),
    "api/v1/context": Described(
        "search", ContextRequest, body_of(ContextReply), example={"query": "why are there tides"}
    ),
    "api/v1/answer": Described("search", AnswerRequest, body_of(AnswerReply), example={"query": "why are there tides"}),
    "api/v1/extract": Described("search", ExtractRequest, body_of(ReadingReply), example={"urls": [_A_SITE]}),
    "api/v1/crawl": Described("search", CrawlRequest, body_of(ReadingReply), example={"url": _A_SITE, "limit": 3}),
    "api/v1/map": Described("search", MapRequest, body_of(MapReply), example={"url": _A_SITE}),
    "api/v1/me": Described("monitoring", None, Me, (503,)),
    "health": Described("monitoring", None, shapes.Health, ()),
    "ready": Described("monitoring", None, shapes.Ready, (503,)),
    "status": Described("monitoring", None, shapes.Status, ()),
    "tools/list": Described("compatibility", None, shapes.ToolList, ()),
    "tools/call": Described("compatibility", shapes.ToolCall, shapes.ToolReply),
    "search": Described(
        "compatibility",
        shapes.GatewayRequest,
        shapes.GatewayReply,
        failure_shapes=(shapes.AnswerFailure, shapes.Failure),
    ),
}
_HEADERS = {
    "X-Bowen-User": "The person that the call serves.",
    "X-Bowen-Run": "The agent run that it is part of.",
    "X-Bowen-Recording": "The recording, for a call that has no such field.",
    "X-Bowen-Replay": "true answers only from the recording.",
    "traceparent": "The W3C trace context that the call belongs to.",
}


def add_lean_routes(result: Json, **_: Any) -> Json:
    kinds = {kind for each in DESCRIBED.values() for kind in (each.request, each.reply, *each.failure_shapes) if kind}
    adapters = [(kind, "validation", TypeAdapter(kind)) for kind in kinds]
    schemas = TypeAdapter.json_schemas(adapters, ref_template=reference("{model}")["$ref"])[1]["$defs"]  # type: ignore[arg-type]
    assert result["components"]["schemas"].keys().isdisjoint(schemas)
    result["components"]["schemas"] |= schemas
    paths = {
        f"/{path}": {
            method: _operation(path, method, handler, described, schemas)
            for method in ("post", "get")
            if (handler := getattr(ROUTES[path].view_class, method, None))  # type: ignore[attr-defined]
        }
        for path, described in DESCRIBED.items()
        if path in ROUTES
    }
    result["paths"] = paths | result["paths"]
    tags = dict.fromkeys(each["tags"][0] for methods in result["paths"].values() for each in methods.values())
    result["tags"] = [{"name": tag} for tag in sorted(tags, key=lambda tag: tag == "compatibility")]
    return result


def _operation(path: str, method: str, handler: object, described: Described, schemas: Json) -> Json:
    summary, _, description = (inspect.getdoc(handler) or "").partition("\n\n")
    failing = failures({*_ANY_ROUTE, *described.failures}, [shape.__name__ for shape in described.failure_shapes])
    parameters: list[Json] = []
    operation = {
        "operationId": f"{method}_{path.replace('/', '_')}",
        "summary": summary,
        "description": description,
        "tags": [described.tag],
        "security": [{"token": []}, {}],  # {} means no token, where anonymous use is allowed
        "parameters": parameters,
        "responses": {"200": {"description": "Done.", **as_json(reference(described.reply.__name__))}, **failing},
    }
    if described.request is AnswerRequest:
        operation["responses"]["200"]["content"]["text/event-stream"] = {}  # type: ignore[index]
    if path.startswith("tools/"):
        parameters.append(_text_parameter("toolset", "query", "Sets of tools, with commas between."))
    if described.request is None:
        return operation
    if method == "post":
        operation["requestBody"] = body = {"required": True, **as_json(reference(described.request.__name__))}
        if described.example:
            body["content"]["application/json"]["example"] = described.example
    else:
        parameters += _query_parameters(schemas[described.request.__name__])
    parameters += [_text_parameter(name, "header", purpose) for name, purpose in _HEADERS.items()]
    return operation


def _text_parameter(name: str, place: str, description: str) -> Json:
    return {"name": name, "in": place, "description": description, "schema": {"type": "string"}}


def _query_parameters(request: Json) -> list[Json]:
    parameters = []
    for name, field in request["properties"].items():
        schema = field["anyOf"][0] if "anyOf" in field else field  # a query string has no null
        shown = {"name": name, "in": "query", "description": field.get("description", ""), "schema": schema}
        parameters.append(shown | {"required": name in request["required"]})
    return parameters

"""The adapter for a provider that is described by a declaration: a request template and a response mapping.

The modules that validate and apply declarations are imported only once such a provider exists.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urljoin

from providers.adapter import Adapter
from providers.declared import problems, template
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.parsing.complaints import read_complaint, retry_after
from providers.query_text import OPERATOR_FILTERS
from providers.values import Endpoint, Found, Query

if TYPE_CHECKING:
    from providers.declared.spec import RequestSpec, ResponseSpec

NO_LIST_PRICE = "No list price is built in. Set its price, or calls that have a budget pass it over."

_PAGING = frozenset({"page", "page_index", "offset"})


class Declared(Adapter):
    """The base of declared providers. A subclass sets `request` and `response`, which determine its capabilities.

    An operator's own `request` and `response` are merged over the subclass's.
    """

    request: Mapping[str, Any] = {}
    response: Mapping[str, Any] = {}
    made_by_key = False

    def __init__(self, request: Mapping[str, Any] | None = None, response: Mapping[str, Any] | None = None) -> None:
        if request is not None and response is not None:
            self.request, self.response = request, response
        sent = [self.request.get(part) for part in ("path", "params", "headers", "json")]
        used = {name for name, _ in template.placeholders(sent)}
        self.needs_key = "key" in used and not self.key_is_optional
        self.site_operators = bool(self.request.get("site_operators"))
        self.filters = frozenset(name for each in used for name in template.FILTERS_OF.get(each, ()))
        self.filters |= OPERATOR_FILTERS if self.site_operators else frozenset()
        self.topics = frozenset(self.request.get("topics", Adapter.topics))
        self.max_hits = self.request.get("max_hits", 50)
        self.max_page = self.request.get("max_page", 10) if used & _PAGING else 1
        self.max_query_chars = self.request.get("max_query_chars", Adapter.max_query_chars)

    def declaring(self, request: object, response: object) -> Self:
        """An adapter of this kind, with an operator's declaration merged in. Raises BadDeclaration if it is invalid."""
        adapter: Self = _declared(type(self), json.dumps([request, response]))  # type: ignore[arg-type]
        return adapter

    @cached_property
    def _request_spec(self) -> "RequestSpec":
        from providers.declared.spec import RequestSpec, checked

        return checked(RequestSpec, "request", self.request)

    @cached_property
    def _response_spec(self) -> "ResponseSpec":
        from providers.declared.spec import ResponseSpec, checked

        return checked(ResponseSpec, "response", self.response)

    def check_options(self, options: Mapping[str, Any]) -> None:
        wanted = {name.removeprefix("options.") for name in self._request_spec.used if name.startswith("options.")}
        if missing := sorted(name for name in wanted if options.get(name) in (None, "")):
            raise ValueError(problems.NO_OPTION % {"name": missing[0], "example": json.dumps({missing[0]: "..."})})

    def obstacles(self, query: Query) -> dict[str, str]:
        obstacles = {}
        for name, words in self._request_spec.values.items():
            value = getattr(query, name, None)
            if value not in words and template.word_for(name, value, words) is None:
                obstacles[name] = f"it has no {value}"
        return obstacles

    async def search(self, query: Query, endpoint: Endpoint, send: Send) -> Found:
        self.require_options(endpoint)
        found = await super().search(query, endpoint, send)
        for hit in found.hits:
            with suppress(ValueError):  # a hit with a malformed URL is dropped later
                hit.url = urljoin(f"{endpoint.base_url}/", hit.url)
        return found

    def build(self, query: Query, endpoint: Endpoint) -> Call:
        spec = self._request_spec
        page_size = min(query.max_results, self.max_hits) if "max_results" in spec.used else self.max_hits
        values = template.values_of(query, endpoint, page_size, spec.values)
        headers = {name: template.fill_header(each, values) for name, each in spec.headers.items()}
        params = {name: template.fill_text(each, values) for name, each in spec.params.items()}
        return Call(
            spec.method or ("GET" if spec.body is None else "POST"),
            endpoint.base_url + template.fill_path(spec.path, values),
            {name: value for name, value in headers.items() if value is not None},
            {name: value for name, value in params.items() if value is not None},
            template.fill(spec.body, values),
        )

    def classify(self, reply: Reply) -> ProviderError | None:
        if (outcome := self._declared_outcome(reply)) in (None, "empty"):
            return None if outcome else super().classify(reply)
        known = Outcome.INVALID if outcome == "rejected" else Outcome(str(outcome))
        complaint = read_complaint(reply)
        if known in (Outcome.INVALID, Outcome.SPENT) and (complaint.is_web_page or not self.needs_key):
            known = Outcome.OUTAGE  # no key is to blame
        return ProviderError(known, complaint.summary, retry_after=retry_after(reply.headers))

    def parse(self, reply: Reply, query: Query) -> Found:
        from providers.declared.mapping import hits_in

        if self._declared_outcome(reply) == "empty":
            return Found([])
        found = Found(hits_in(self._response_spec, self.document(reply), query))
        if query.max_results > self.max_hits and self.needs_key:
            found.notes.append(f"{self.label} could not apply max_results: it gives {self.max_hits} at most.")
        return found

    def unmatched_paths(self, reply: Reply) -> list[str]:
        from providers.declared.mapping import unmatched_paths

        with suppress(ProviderError):
            return unmatched_paths(self._response_spec, self.document(reply))
        return []

    def document(self, reply: Reply) -> Any:
        """The data that the `response` mapping reads. Override it to convert a reply that is not plain JSON."""
        return reply.json()

    def _declared_outcome(self, reply: Reply) -> str | None:
        from providers.declared.mapping import rule_for

        document = None
        if any(rule.when for rule in self._response_spec.errors):
            with suppress(ProviderError):
                document = reply.json()
        rule = rule_for(self._response_spec, reply.status, document)
        return rule.outcome if rule else None


class Http(Declared):
    kind = "http"
    label = "HTTP source"


@lru_cache(maxsize=256)
def _declared(kind: type[Declared], given: str) -> Any:
    from providers.declared.spec import RequestSpec, checked

    request, response = (
        _overlaid(usual, own) for usual, own in zip((kind.request, kind.response), json.loads(given), strict=True)
    )
    typed = checked(RequestSpec, "request", request).model_dump(by_alias=True)  # YAML's numbers arrive as text
    adapter = kind(typed, response)
    _ = adapter._response_spec
    return adapter


def _overlaid(usual: Any, own: Any) -> Any:
    if not (isinstance(usual, Mapping) and isinstance(own, Mapping)):
        return own
    return {**usual, **{name: _overlaid(usual.get(name), value) for name, value in own.items()}}

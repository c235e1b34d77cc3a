"""An OpenAI-compatible gateway whose models search the web themselves."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from providers.adapter import Adapter
from providers.adapters.llm_replies import joined, read_answer
from providers.adapters.llm_stream import ReportedError, StreamReader
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.keys import redact
from providers.parsing.complaints import Complaint, seconds
from providers.parsing.events import events, is_stream
from providers.values import Endpoint, Found, Query
from providers.writing import Writing

_PATHS = {"chat": "/chat/completions", "responses": "/responses"}
_VERSION = re.compile(r"/v\d[^/]*(/|$)")
_NO_CREDIT = re.compile(r"insufficient_(user_)?quota|额度不足|余额不足")
# When the models fail in different ways, the mildest outcome is reported: the one that disables the least.
_MILDEST_FIRST = (Outcome.EMPTY, Outcome.REFUSED, Outcome.OUTAGE, Outcome.TIMEOUT, Outcome.THROTTLED, Outcome.SPENT)
_EXAMPLE = '{"models": ["first-choice", "second-choice"], "format": "chat"}'


class Llm(Adapter):
    kind = "llm"
    label = "The LLM gateway"
    operations = frozenset({"answer", "write"})
    parsed_operators = False  # a model reads the question as it was typed
    timeout = 90.0
    filters = frozenset({"include_answer"})
    errors = {404: Outcome.REFUSED, 410: Outcome.REFUSED}  # these concern one model, not the gateway
    notice = f"It needs an address, and options such as {_EXAMPLE}."

    def check_options(self, options: Mapping[str, Any]) -> None:
        check_models(options, {"format"}, _EXAMPLE)
        if options.get("format", "chat") not in tuple(_PATHS):
            raise ValueError("format must be chat or responses.")

    def turns(self, options: Mapping[str, Any]) -> int:
        return max(1, len(models)) if isinstance(models := _models(options), list) else 1

    async def search(self, query: Query, endpoint: Endpoint, send: Send) -> Found:
        self.require_options(endpoint)
        query, notes = self._fit(query)
        failures: dict[str, ProviderError] = {}
        for model in _models(endpoint.options):
            try:
                found = await self._ask(model, query, endpoint, send)
            except ProviderError as error:
                failures[model] = error
                continue
            found.model = model
            found.notes += notes + [f"The model {name} failed ({error.outcome})." for name, error in failures.items()]
            if not found.hits:
                found.notes.append("The answer cites no source, so it may not come from a search.")
            return found
        raise combined_error(failures)

    async def _ask(self, model: str, query: Query, endpoint: Endpoint, send: Send) -> Found:
        form = endpoint.options.get("format", "chat")
        body: dict[str, Any] = {"model": model, "stream": False}
        if form == "chat":
            body["messages"] = [{"role": "user", "content": query.text}]
        else:
            body |= {"input": query.text, "tools": [{"type": "web_search"}]}
            body["include"] = ["web_search_call.action.sources"]
        call = Call("POST", _address(endpoint.base_url, form), endpoint.bearer, json=body)
        reply = await send(call)
        # Some gateways reject the `include` field, so retry without it.
        if reply.status == 400 and b"include" in reply.body and body.pop("include", None):
            reply = await send(call)
        self._raise_for_status(reply, call, endpoint)
        return await self.parse_or_raise(reply, lambda reply: self.parse(reply, query))

    def parse(self, reply: Reply, query: Query) -> Found:
        document = joined(list(events(reply))) if is_stream(reply) else reply.json()
        if error := document.get("error"):
            raise self._reported(error, reply.headers)
        if document.get("status") == "failed":
            raise ProviderError(Outcome.OUTAGE, "the gateway reports that the response failed")
        return read_answer(document, query.today)

    async def write(self, writing: Writing, endpoint: Endpoint, send: Send) -> None:
        form, reader = endpoint.options.get("format", "chat"), StreamReader(writing)
        body: dict[str, Any] = {"model": writing.model, "stream": True}
        if form == "chat":
            body |= {"messages": writing.messages, "max_tokens": writing.max_tokens}
            body["stream_options"] = {"include_usage": True}
        else:
            body |= {"input": writing.messages, "max_output_tokens": writing.max_tokens}
        headers = {"accept": "text/event-stream, application/json", "accept-encoding": "identity"}
        if endpoint.key:
            headers |= endpoint.bearer
        call = Call("POST", _address(endpoint.base_url, form), headers, json=body, on_line=reader.read_line)
        try:
            reply = await send(call)
            while reply.status in (400, 422) and _mend(body, reply.body):
                reply = await send(call)
            self._raise_for_status(reply, call, endpoint)
            if not reader.is_stream:
                reader.read_document(reply.body)
        except ReportedError as reported:
            raise self._for_reply_from(endpoint)._reported(reported.error, {}) from None
        if not reader.ended:
            raise ProviderError(Outcome.OUTAGE, "the stream was cut off")

    def _raise_for_status(self, reply: Reply, call: Call, endpoint: Endpoint) -> None:
        """A 404 names the address, since it can mean a wrong one as well as a wrong model."""
        if error := self._for_reply_from(endpoint).classify(reply):
            if reply.status == 404:
                parts = urlsplit(call.url)
                address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
                error.message = error.message.replace("HTTP 404", f"HTTP 404 from {redact(address, endpoint.key)}", 1)
            raise error

    def _reported(self, error: Any, headers: Mapping[str, str]) -> Exception:
        """Classifies an error by the status that it would have had, if the server had not already sent 200."""
        code = str(error.get("code")) if isinstance(error, dict) else ""
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 500
        return self.classify(Reply(status, json.dumps({"error": error}).encode(), headers)) or ValueError()

    def refine(self, error: ProviderError, complaint: Complaint, reply: Reply) -> None:
        if _NO_CREDIT.search(" ".join([complaint.message, *complaint.codes])):
            error.outcome = Outcome.SPENT
        if (wait := seconds(reply.headers.get("retry-after-ms", ""), 1000)) is not None:
            error.retry_after = wait


def check_models(options: Mapping[str, Any], other_names: set[str], example: str) -> None:
    """Raises ValueError if the options name no model, or have an unknown name."""
    if unknown := sorted(set(options) - {"models", *other_names}):
        raise ValueError(f"There is no option {unknown[0][:20]!r}. Write, for example, {example}.")
    models = _models(options)
    if not (isinstance(models, list) and models and all(isinstance(each, str) and each.strip() for each in models)):
        raise ValueError(f"models must name at least one model. Write, for example, {example}.")


def _mend(body: dict[str, Any], complaint: bytes) -> bool:
    """Changes a field that only some servers take, if the complaint names it. Returns whether it did."""
    if b"max_completion_tokens" in complaint and "max_tokens" in body:
        body["max_completion_tokens"] = body.pop("max_tokens")
        return True
    return b"stream_options" in complaint and bool(body.pop("stream_options", None))


def _models(options: Mapping[str, Any]) -> Any:
    models = options.get("models")
    return [models] if isinstance(models, str) else models


def _address(base_url: str, form: str) -> str:
    if base_url.endswith(_PATHS[form]):
        return base_url
    return base_url + ("" if _VERSION.search(urlsplit(base_url).path) else "/v1") + _PATHS[form]


def combined_error(failures: Mapping[str, ProviderError]) -> ProviderError:
    order = (*_MILDEST_FIRST, *Outcome)
    mildest = min(failures.values(), key=lambda error: order.index(error.outcome))
    message = "; ".join(f"{model}: {error.message}" for model, error in failures.items())
    combined = ProviderError(mildest.outcome, message, retry_after=mildest.retry_after)
    combined.by_model = {model: error.message for model, error in failures.items()}
    return combined

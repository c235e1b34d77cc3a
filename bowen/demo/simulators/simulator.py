"""What all simulated providers share: keys, faults, credits, rates and the record of calls."""

import asyncio
import json
import math
import random
import re
import secrets
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape
from typing import Any, ClassVar, Literal
from urllib.parse import parse_qsl

import jmespath

from bowen.demo.simulators.messages import SeenCall, SimReply, SimRequest, html_reply, json_reply
from bowen.demo.simulators.pages import SimPage, SimQuery, invent_pages
from bowen.demo.simulators.web import SimulatedWeb

Fault = Literal[
    "invalid",
    "spent",
    "throttled",
    "outage",
    "stall",
    "garbage",
    "empty",
    "refused",
    "blocked",
    "unrelated",
    "retired",
]

_DEFAULT_FAULTS: Mapping[Fault, tuple[int, str]] = {
    "invalid": (401, "The API key is not valid."),
    "spent": (402, "No credit is left."),
    "throttled": (429, "Too many requests."),
    "outage": (500, "Simulated outage."),
    "refused": (400, "The request is not valid."),
    "retired": (410, "This endpoint has been retired."),
}
_SEARCH_FAULTS = ("spent", "empty", "refused", "unrelated")  # faults that leave the usage endpoint working
_OTHER_SUBJECT = "Lorem ipsum dolor"


@dataclass(slots=True)
class Behaviour:
    """How a simulator, or one of its keys, acts. A field that is set on a key overrides the simulator's.

    The simulator's own `credits` and `rate` are shared by its keys, as if they all belonged to one account.
    """

    latency: float | Callable[[SeenCall], float] | None = None  # seconds
    fault: Fault | None = None
    fault_rate: float = 1.0  # the fraction of calls that get the fault
    retry_after: float | None = None
    credits: float | None = None  # credits remaining; None is unlimited
    rate: tuple[int, float] | None = None  # at most this many calls in any window of this many seconds
    echo_key: bool = False  # error text repeats the key
    canned: list[SimReply] = field(default_factory=list)  # fixed replies, each served once before normal ones resume


_NO_OVERRIDES = Behaviour()


class BadRequest(Exception):
    """The provider would refuse this request."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise BadRequest(problem)


def require_choice(fields: Mapping[str, Any], name: str, choices: Container[Any]) -> None:
    require(fields.get(name) is None or fields[name] in choices, f"{name} has a value that is not allowed.")


def require_pattern(fields: Mapping[str, Any], name: str, pattern: str) -> None:
    require(fields.get(name) is None or re.fullmatch(pattern, fields[name]), f"{name} has the wrong form.")


class Simulator:
    kind: ClassVar[str]
    method: ClassVar[str] = "POST"
    search_paths: ClassVar[tuple[str, ...]] = ("/search",)
    reading_paths: ClassVar[tuple[str, ...]] = ()
    usage_path: ClassVar[str] = ""
    query_field: ClassVar[str] = "query"  # a JMESPath in the body, the form or the parameters
    key_header: ClassVar[str] = "authorization"  # empty if the provider needs no key
    key_param: ClassVar[str] = ""  # if set, the key is read from this query parameter instead of the header
    key_prefix: ClassVar[str] = ""
    provider_fields: ClassVar[Mapping[str, Any]] = {}  # `Provider` fields, besides base_url, needed to call it
    faults: ClassVar[Mapping[Fault, tuple[int, str]]] = {}  # (status, message), overriding _DEFAULT_FAULTS

    def __init__(self, keys: Iterable[str] = (), seed: int = 0) -> None:
        self.behaviour = Behaviour()
        self.keys = {key: Behaviour() for key in keys}
        self.calls: list[SeenCall] = []
        self.checks: list[SeenCall] = []
        self.call_count = 0
        self.record = True
        self.url = ""
        self.web = SimulatedWeb()
        self.find_pages: Callable[[SimQuery], list[SimPage]] = partial(invent_pages, self.kind)
        self._random = random.Random(seed)
        self._used: defaultdict[str, float] = defaultdict(float)
        self._arrivals: defaultdict[str | None, deque[float]] = defaultdict(deque)

    def read(self, call: SeenCall) -> SimQuery:
        """Validates a search as the provider would, and returns what it asks for.

        Raises BadRequest. An error from a missing or malformed field, such as KeyError, also counts as a bad request.
        """
        raise NotImplementedError

    def render(self, pages: list[SimPage], asked: SimQuery, call: SeenCall) -> SimReply:
        raise NotImplementedError

    def read_pages(self, call: SeenCall) -> tuple[SimReply, float]:
        """Validates a call to one of `reading_paths`. Returns the reply and its cost in credits."""
        raise NotImplementedError

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        return json_reply({"error": message}, status)

    def render_usage(self, used: float, remaining: float | None) -> SimReply:
        raise NotImplementedError

    def render_block(self) -> SimReply:
        """Returns the page shown to a blocked bot. For an API, this imitates a firewall in front of it."""
        return html_reply("<h1>Access denied</h1>", 403)

    def wait_headers(self, fault: Fault, wait: float | None) -> dict[str, str]:
        return {} if wait is None else {"retry-after": f"{wait:.12g}"}

    def new_key(self) -> str:
        key = f"{self.key_prefix}simulated{secrets.token_hex(12)}"
        self.keys[key] = Behaviour()
        return key

    async def respond(self, request: SimRequest) -> SimReply:
        is_check = bool(self.usage_path) and request.path.endswith(self.usage_path)
        if not is_check and not request.path.endswith(self.search_paths + self.reading_paths):
            return json_reply({"error": f"The simulated {self.kind} has no such path."}, 404)
        if request.method != ("GET" if is_check else self.method):
            return json_reply({"error": "Method not allowed."}, 405)

        call = self._see(request)
        if self.record:
            (self.checks if is_check else self.calls).append(call)
        if not is_check:
            self.call_count += 1

        # Build the reply before the simulated latency, so that a call is counted and billed even if it is abandoned.
        own = self.keys.get(call.key, _NO_OVERRIDES)
        if self.key_header and call.key not in self.keys:
            reply: SimReply | None = self._error("invalid", call, own)
        else:
            reply = self._check(call, own) if is_check else self._search(call, own)

        while reply is None:  # noqa: ASYNC110 - a stall; a virtual-time loop needs a timer to wait on
            await asyncio.sleep(3600)
        if latency := self.behaviour.latency if own.latency is None else own.latency:
            await asyncio.sleep(latency(call) if callable(latency) else latency)
        call.status = reply.status
        return reply

    def _see(self, request: SimRequest) -> SeenCall:
        document, form = None, {}
        if "urlencoded" in request.headers.get("content-type", ""):
            form = dict(parse_qsl(request.body.decode(errors="replace"), keep_blank_values=True))
        elif request.body:
            with suppress(ValueError, RecursionError):
                document = json.loads(request.body)
        query = jmespath.search(self.query_field, document if isinstance(document, dict) else form or request.params)
        key = request.headers.get(self.key_header, "")
        if self.key_header == "authorization":
            key = key[len("Bearer ") :] if key.startswith("Bearer ") else ""
        return SeenCall(
            key=request.params.get(self.key_param, "") if self.key_param else key,
            method=request.method,
            path=request.path,
            params=request.params,
            json=document,
            form=form,
            headers=request.headers,
            query=query if isinstance(query, str) else "",
            status=None,
            at=asyncio.get_running_loop().time(),
        )

    def _search(self, call: SeenCall, own: Behaviour) -> SimReply | None:
        pages_read = None
        try:
            if call.path.endswith(self.reading_paths):
                pages_read, cost = self.read_pages(call)
                asked = SimQuery("", 0, cost=cost)
            else:
                require(call.query.strip(), f"{self.query_field} is missing.")
                asked = self.read(call)
        except BadRequest as problem:
            return self._error("refused", call, own, message=str(problem))
        except (TypeError, ValueError, LookupError, AttributeError):
            return self._error("refused", call, own)

        if canned := own.canned or self.behaviour.canned:
            return canned.pop(0)
        if (wait := self._wait_for_rate(call, own)) is not None:
            return self._error("throttled", call, own, wait=wait)
        fault = self._draw_fault(own)
        if fault == "empty":
            asked = replace(asked, count=0)
        elif fault == "unrelated":
            asked = replace(asked, text=_OTHER_SUBJECT)
        elif fault:
            return self._fail(fault, call, own)

        payer = self.behaviour if own.credits is None else own
        if payer.credits is not None:
            if payer.credits <= 0 or payer.credits < asked.cost:
                return self._error("spent", call, own)
            payer.credits -= asked.cost
        self._used[call.key] += asked.cost
        if pages_read:
            return pages_read
        pages = self.find_pages(asked)
        if fault == "unrelated":
            # The usual filler is ordinary English, which could share words with the query.
            pages = [replace(page, snippet="Simulated: sit amet, consectetur elit.") for page in pages]
        return self.render(pages, asked, call)

    def _check(self, call: SeenCall, own: Behaviour) -> SimReply | None:
        fault = self._draw_fault(own)
        if fault and fault not in _SEARCH_FAULTS:
            return self._fail(fault, call, own)
        remaining = self.behaviour.credits if own.credits is None else own.credits
        return self.render_usage(self._used[call.key], 0 if fault == "spent" else remaining)

    def _draw_fault(self, own: Behaviour) -> Fault | None:
        fault = own.fault or self.behaviour.fault
        rate = own.fault_rate if own.fault or own.fault_rate != 1 else self.behaviour.fault_rate
        return fault if fault and (rate >= 1 or self._random.random() < rate) else None

    def _wait_for_rate(self, call: SeenCall, own: Behaviour) -> float | None:
        """Applies the rate limit. Returns None if the call is allowed, else the seconds to wait, rounded up."""
        rate = own.rate or self.behaviour.rate
        if rate is None:
            return None
        limit, window = rate
        arrivals = self._arrivals[call.key if own.rate else None]
        # The 1e-9 absorbs floating-point error when calls arrive at exactly the allowed rate.
        while arrivals and arrivals[0] + window <= call.at + 1e-9:
            arrivals.popleft()
        if len(arrivals) < limit:
            arrivals.append(call.at)
            return None
        return math.ceil(arrivals[0] + window - call.at - 1e-9 if arrivals else window)

    def _fail(self, fault: Fault, call: SeenCall, own: Behaviour) -> SimReply | None:
        if fault == "stall":
            return None
        if fault == "garbage":
            return SimReply(200, b'{"results": [{"title": "Cut o', {"content-type": "application/json"})
        if fault == "blocked":
            return self.render_block()
        return self._error(fault, call, own)

    def _error(
        self, fault: Fault, call: SeenCall, own: Behaviour, *, message: str = "", wait: float | None = None
    ) -> SimReply:
        status, default_message = self.faults.get(fault) or _DEFAULT_FAULTS[fault]
        message = message or default_message
        if own.echo_key or self.behaviour.echo_key:
            message = f"{message} Received {call.key}"
        told = self.behaviour.retry_after if own.retry_after is None else own.retry_after
        if told is not None and fault in ("throttled", "spent", "outage"):
            wait = told
        reply = self.render_error(fault, status, message, wait)
        reply.headers = {**reply.headers, **self.wait_headers(fault, wait)}
        return reply


class KeylessSimulator(Simulator):
    """An engine that anyone may ask, and that shows its errors as web pages."""

    query_field = "q"
    key_header = ""
    faults = {"invalid": (403, "Forbidden."), "spent": (403, "Forbidden.")}

    def render_error(self, fault: Fault, status: int, message: str, wait: float | None) -> SimReply:
        return html_reply(f"<p>{escape(message)}</p>", status)

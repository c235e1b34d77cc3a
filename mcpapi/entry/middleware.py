"""The ASGI middleware that every request passes first. In order, it:

1. finds the caller's address, and undoes what a reverse proxy did to the path and the Host header;
2. refuses a Host or an Origin that is not Bowen's, and adds CORS headers for an allowed origin;
3. queues the request so that callers share the event loop fairly, and limits the size of its body;
4. renders any SearchError that the route raises.
"""

import re
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from balancer.core import metrics
from balancer.core.callers import ANONYMOUS
from balancer.core.errors import ErrorCode, SearchError
from balancer.gateway import Gateway
from fairshare.errors import Overloaded
from fairshare.request_queue import RequestQueue
from mcpapi.asgi import App, Message, Receive, Scope, Send, refuse, respond
from mcpapi.auth.access import Access, Sender
from mcpapi.entry.bodies import LimitedBody, body_limits

_TOKEN_IN_PATH = re.compile(r"/compat/t/([^/]+)(?=/|$)")
_OPERATORS_PATHS = ("/admin", "/static/", "/health", "/ready")
_OPEN_TO_ANY_PAGE = ("/.well-known/oauth-", "/oauth/register", "/oauth/token", "/oauth/revoke")  # they take no cookie
# With fewer of a sender's requests waiting than this, any refusal is left to the pipeline, which audits it.
_BEHIND_AT = 16


class Guard:
    def __init__(self, app: App, gateway: Gateway, *, on_loopback: bool) -> None:
        self._app, self._gateway, self._on_loopback = app, gateway, on_loopback
        self._public = public = urlsplit(settings.BOWEN_PUBLIC_URL)
        self._names = (".localhost", *([public.hostname] if public.hostname else []), *settings.BOWEN_ALLOWED_HOSTS)
        self._prefix = public.path.rstrip("/")
        self._queue, self._body_limits = RequestQueue(), body_limits()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers: dict[str, str] = {}
        for raw_name, raw_value in scope["headers"]:
            name, value = raw_name.decode("latin-1"), raw_value.decode(errors="replace")
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        access = Access(self._gateway, headers, _address(scope, headers), self._on_loopback, scope["http_version"])
        scope["bowen"] = access
        self._normalise(scope, access)
        try:
            self._check_host(headers.get("host", ""))
            if "origin" in headers and self._may_read(headers, scope["path"][len(self._prefix) :]):
                send = _with_cors(send, headers)
                if scope["method"] == "OPTIONS":
                    return await respond(send, 200, b"", "text/plain")
            await self._run_within_bounds(access, scope, receive, send)
        except (SearchError, Overloaded) as error:
            refusal = error if isinstance(error, SearchError) else SearchError.overloaded(error)
            self._gateway.count_refusal(refusal)
            await refuse(send, refusal)

    async def _run_within_bounds(self, access: Access, scope: Scope, receive: Receive, send: Send) -> None:
        sender, length = access.sender(), access.headers.get("content-length", "")
        # Admin and health paths queue separately and skip the early refusal: an operator or a load balancer may
        # share its address with a caller that floods.
        is_operators = scope["path"].startswith(_OPERATORS_PATHS, len(self._prefix))
        if not is_operators:
            self._refuse_if_behind(sender)
        await self._queue.await_turn(f"{sender.name}, operating" if is_operators else sender.name)
        declared = int(length) if length.isdecimal() and len(length) < 20 else 0
        # A small declared length proves nothing: some servers pass on a chunked body of any size beside it.
        with LimitedBody(receive, self._body_limits[sender.has_token], sender.name, declared) as limited:
            await self._app(scope, limited, send)

    def _refuse_if_behind(self, sender: Sender) -> None:
        """Raises SearchError if the sender's waiting requests would fill its share of searches.

        The pipeline would refuse the request too, but only after it had queued, which on a busy node takes seconds.
        """
        if (waiting := self._queue.waiting(sender.name)) < _BEHIND_AT:
            return
        searches, client = self._gateway.calls.searches, sender.name if sender.has_token else ANONYMOUS
        if (running := searches.held_by(client)) and not searches.fits(client, waiting + 1):
            metrics.ERRORS.labels(ErrorCode.TOO_MANY_CALLS).inc()
            held = f"{running:,} searches in flight and {waiting:,} requests waiting"
            message = f"This client has {held}, which is its share of this worker. Try again shortly."
            raise SearchError(429, ErrorCode.TOO_MANY_CALLS, message, retry_after=1)

    def _check_host(self, host: str) -> None:
        if not _is_ours(host, self._names):
            advice = "Set BOWEN_PUBLIC_URL, or add the name to BOWEN_ALLOWED_HOSTS."
            raise SearchError(403, ErrorCode.HOST_NOT_ALLOWED, f"Bowen does not answer to {host[:100]!r}. {advice}")

    def _may_read(self, headers: dict[str, str], path: str) -> bool:
        """Whether the calling page gets CORS headers. Raises SearchError if it may not call at all."""
        origin = headers["origin"]
        if origin in settings.BOWEN_ALLOWED_ORIGINS or (settings.BOWEN_OAUTH and path.startswith(_OPEN_TO_ANY_PAGE)):
            return True
        if origin.partition("://")[2] != headers.get("host", "") and origin not in settings.CSRF_TRUSTED_ORIGINS:
            advice = "Set BOWEN_PUBLIC_URL, or add it to BOWEN_ALLOWED_ORIGINS."
            raise SearchError(
                403, ErrorCode.ORIGIN_NOT_ALLOWED, f"Pages at {origin[:100]!r} may not call Bowen. {advice}"
            )
        return False

    def _normalise(self, scope: Scope, access: Access) -> None:
        """Rewrites the scope to the address that the caller used, whether or not a proxy stripped the path's prefix."""
        path, prefix = scope["path"], self._prefix
        if prefix and (path == prefix or path.startswith(f"{prefix}/")):
            path = path[len(prefix) :] or "/"
        if match := _TOKEN_IN_PATH.match(path):  # taken out here, so that nothing further in can log it
            access.path_token, path = match[1], f"/compat{path[match.end() :]}"
            scope["raw_path"] = None
        scope["root_path"], scope["path"] = prefix, prefix + path
        scope["client"] = (access.address, 0)
        public = self._public
        if public.netloc and (
            access.forwarded or split_domain_port(access.headers.get("host", ""))[0] == public.hostname
        ):
            # Proxies drop the port from Host, or send their own; links and CSRF checks need the caller's view.
            others = [pair for pair in scope["headers"] if pair[0] != b"host"]
            scope["scheme"], scope["headers"] = public.scheme, [(b"host", public.netloc.encode()), *others]


@lru_cache(maxsize=256)
def _is_ours(host: str, names: tuple[str, ...]) -> bool:
    """Whether the Host header is one of these names, or an IP address, which DNS rebinding cannot use."""
    name = split_domain_port(host)[0] or host.rpartition(":")[0] or host  # Django's parser refuses underscores
    return bool(_ip(name.strip("[]"))) or validate_host(name.lower(), names)


def _address(scope: Scope, headers: dict[str, str]) -> str:
    """The caller's address. X-Forwarded-For is followed back only through proxies that are trusted."""
    address: str = (scope.get("client") or ("",))[0]
    forwarded = headers.get("x-forwarded-for") or headers.get("x-real-ip")
    for hop in reversed(forwarded.split(",")[-10:] if forwarded else ()):
        nearer = _ip(address)
        if not (nearer and _ip(hop.strip()) and any(nearer in network for network in settings.BOWEN_TRUSTED_PROXIES)):
            break
        address = hop.strip()
    return address


def _ip(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _with_cors(send: Send, headers: dict[str, str]) -> Send:
    """Adds CORS headers to the reply. They never allow cookies, so the calling page needs a token of its own."""
    cors = [
        (b"access-control-allow-origin", headers["origin"].encode()),
        (b"access-control-allow-headers", headers.get("access-control-request-headers", "*").encode()),
        (b"access-control-allow-methods", b"*"),
        (b"access-control-expose-headers", b"*"),
        (b"vary", b"Origin"),
    ]

    async def send_with_cors(message: Message) -> None:
        if message["type"] == "http.response.start":
            message = {**message, "headers": [*message["headers"], *cors]}
        await send(message)

    return send_with_cors

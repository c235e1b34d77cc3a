"""The one error that a search raises. Each interface renders it in its own shape."""

import math
from collections.abc import Sequence
from enum import StrEnum, auto
from typing import Any

from balancer.core.attempt import Attempt
from fairshare.errors import Overloaded
from pagetext.characters import printable


class ErrorCode(StrEnum):
    """What callers tell errors apart by. Each docstring starts with its HTTP statuses."""

    INVALID_REQUEST = auto()
    """400: Bad input, named in `field`. Nothing was spent or changed."""
    TOKEN_REQUIRED = auto()
    """401: This caller needs a token. `bowen token NAME` makes one. Once there is one, callers on Bowen's own machine
    need theirs too."""
    INVALID_TOKEN = auto()
    """401: It is wrong, expired or revoked. Make a new one, or sign in again."""
    FORBIDDEN = auto()
    """403: The client's operations or providers, or the user's role, rule it out."""
    POLICY = auto()
    """403, 503: The policy blocks it. With 503, the stored policy cannot be read: save it again."""
    HOST_NOT_ALLOWED = auto()
    """403: Set `BOWEN_PUBLIC_URL`, or add the name to `BOWEN_ALLOWED_HOSTS`."""
    ORIGIN_NOT_ALLOWED = auto()
    """403: Add the page's origin to `BOWEN_ALLOWED_ORIGINS`."""
    CSRF_FAILED = auto()
    """403: A write with a staff login needs `X-CSRFToken`."""
    NOT_FOUND = auto()
    """404: There is no such route or row. `/api/docs` lists the routes."""
    METHOD_NOT_ALLOWED = auto()
    """405: The route takes other methods."""
    NO_SESSION = auto()
    """404: The SSE stream has ended. Open it again, or use `/mcp`."""
    NOT_RECORDED = auto()
    """404: The recording has no such call. Record again."""
    REQUEST_TIMEOUT = auto()
    """408: The request took longer than `server.read_timeout` to arrive."""
    BODY_TOO_LARGE = auto()
    """413: The body is over its limit."""
    CONFLICT = auto()
    """409: Someone else changed it meanwhile, or the crawl to cancel has ended."""
    CANNOT_CHECK = auto()
    """409: The key's provider has no free check."""
    RECORDING_FULL = auto()
    """409: The recording, or its client, is at its limit. Nothing was bought."""
    RATE_LIMITED = auto()
    """429: The client is over its rate. Wait for `Retry-After`."""
    DAILY_LIMIT_REACHED = auto()
    """429: The client has made its calls for the day."""
    MONTHLY_LIMIT_REACHED = auto()
    """429: The client has made its calls for the month."""
    RUN_LIMIT_REACHED = auto()
    """429: This run has made as many calls as its client allows."""
    BUDGET_EXCEEDED = auto()
    """429: The month's budget of the client, its team or the install is spent."""
    TOO_MANY_CALLS = auto()
    """429: The client's share of the node is full. Wait for `Retry-After`."""
    TOO_MANY_STREAMS = auto()
    """429: The client's share of SSE streams is full. Close some, or use `/mcp`."""
    OVERLOADED = auto()
    """503: The node is full. Wait for `Retry-After`."""
    INTERNAL_ERROR = auto()
    """500: A fault of Bowen's. Its log has the cause."""
    ALL_PROVIDERS_FAILED = auto()
    """502: `attempts` has each cause. Add a key or a second provider."""
    NOTHING_READ = auto()
    """502, 422: No page could be read. Firecrawl's shape has 422."""
    NO_PROVIDERS = auto()
    """503: None is set up and switched on for this mode or topic."""
    NOT_READY = auto()
    """503: Bowen cannot serve searches, or is stopping."""
    AUDIT_UNAVAILABLE = auto()
    """503: Neither the database nor the spool takes audit rows, as on a full disk. It heals unaided."""
    DATABASE_UNAVAILABLE = auto()
    """503: The call needs the database, which does not answer. It heals unaided."""
    RECORDINGS_UNAVAILABLE = auto()
    """503: The same, for a call that names a recording."""
    REDIS_UNAVAILABLE = auto()
    """503: The call needs Redis, which does not answer. It heals unaided."""
    SIGN_IN_UNAVAILABLE = auto()
    """503: The issuer or the database cannot be reached to check the token."""
    DEADLINE_EXCEEDED = auto()
    """504: Raise `timeout`, or `balancer.deadline`."""
    LOOP = auto()
    """508: A `tavily_mcp` provider points at this same Bowen."""


class SearchError(Exception):
    def __init__(
        self,
        status: int,
        code: ErrorCode,
        message: str,
        *,
        field: str | None = None,
        attempts: Sequence[Attempt] = (),
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = printable(message)
        self.field = field
        self.attempts = attempts
        self.retry_after = None if retry_after is None else max(1, math.ceil(round(retry_after, 3)))
        self.call_id = ""  # the id of the failed call's audit row, if it has one
        self.extra_headers: dict[str, str] = {}

    @classmethod
    def bad_input(cls, field: str | None, problem: str) -> "SearchError":
        return cls(400, ErrorCode.INVALID_REQUEST, f"{field}: {problem}" if field else problem, field=field)

    @classmethod
    def overloaded(cls, error: Overloaded, own_share_code: ErrorCode = ErrorCode.TOO_MANY_CALLS) -> "SearchError":
        """A 429 if the client has used up its share, and a 503 if the node has no room for anyone."""
        cause = f"{str(error)[:1].upper()}{str(error)[1:]}."
        if error.own_share:
            return cls(429, own_share_code, f"{cause} Try again shortly.", retry_after=error.retry_after)
        return cls(503, ErrorCode.OVERLOADED, cause, retry_after=error.retry_after)

    def body(self) -> dict[str, Any]:
        error: dict[str, Any] = {"code": self.code, "message": self.message}
        if self.field:
            error["field"] = self.field
        if self.attempts:
            error["attempts"] = [attempt.body() for attempt in self.attempts]
        return {"error": error}

    def headers(self) -> dict[str, str]:
        if self.status == 401:
            return {"WWW-Authenticate": "Bearer"} | self.extra_headers
        return {"Retry-After": str(self.retry_after)} if self.retry_after else self.extra_headers

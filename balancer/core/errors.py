"""The one error that a search raises. Each interface renders it in its own shape."""

import math
from collections.abc import Sequence
from enum import StrEnum, auto
from typing import Any

from balancer.core.attempt import Attempt
from fairshare.errors import Overloaded
from pagetext.characters import printable


class ErrorCode(StrEnum):
    """What callers tell errors apart by. docs/reference/errors.md explains each."""

    INVALID_REQUEST = auto()
    TOKEN_REQUIRED = auto()
    INVALID_TOKEN = auto()
    FORBIDDEN = auto()
    POLICY = auto()
    HOST_NOT_ALLOWED = auto()
    ORIGIN_NOT_ALLOWED = auto()
    CSRF_FAILED = auto()
    NOT_FOUND = auto()
    METHOD_NOT_ALLOWED = auto()
    NO_SESSION = auto()
    NOT_RECORDED = auto()
    REQUEST_TIMEOUT = auto()
    BODY_TOO_LARGE = auto()
    CONFLICT = auto()
    CANNOT_CHECK = auto()
    RECORDING_FULL = auto()
    RATE_LIMITED = auto()
    DAILY_LIMIT_REACHED = auto()
    MONTHLY_LIMIT_REACHED = auto()
    RUN_LIMIT_REACHED = auto()
    BUDGET_EXCEEDED = auto()
    TOO_MANY_CALLS = auto()
    TOO_MANY_STREAMS = auto()
    OVERLOADED = auto()
    INTERNAL_ERROR = auto()
    ALL_PROVIDERS_FAILED = auto()
    NOTHING_READ = auto()
    NO_PROVIDERS = auto()
    NOT_READY = auto()
    AUDIT_UNAVAILABLE = auto()
    DATABASE_UNAVAILABLE = auto()
    RECORDINGS_UNAVAILABLE = auto()
    REDIS_UNAVAILABLE = auto()
    SIGN_IN_UNAVAILABLE = auto()
    DEADLINE_EXCEEDED = auto()
    LOOP = auto()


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

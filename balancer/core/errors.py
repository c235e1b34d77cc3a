"""The one error that a search raises. Each interface renders it in its own shape."""

import math
from collections.abc import Sequence
from typing import Any

from balancer.core.attempt import Attempt
from pagetext.characters import printable


class SearchError(Exception):
    def __init__(
        self,
        status: int,
        code: str,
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
        return cls(400, "invalid_request", f"{field}: {problem}" if field else problem, field=field)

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

"""One HTTP request and its reply, as plain data, so that adapters know no HTTP library."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from providers.errors import Outcome, ProviderError


@dataclass(slots=True)
class Call:
    method: str
    url: str
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    params: Mapping[str, str | int] | None = None
    json: Any = None  # sent as pure ASCII, which every server reads alike
    form: Mapping[str, str] | None = None
    on_line: Callable[[bytes], None] | None = None  # gets each line of a successful reply as it arrives


@dataclass(slots=True)
class Reply:
    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case

    @property
    def text(self) -> str:
        return self.body.decode("utf-8", "replace")

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError) as error:
            raise ProviderError(Outcome.OUTAGE, f"HTTP {self.status}: the reply is not JSON") from error


# Sends a call. It follows no redirect, and raises ProviderError when there is no reply.
Send = Callable[[Call], Awaitable[Reply]]

"""What the facades share: every way of sending a token, the apps' own user headers, and their names for fields."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from balancer.batch import search_all
from balancer.core.errors import SearchError
from balancer.core.reply import SearchReply
from balancer.core.request import MAX_FIELDS, Parsed, SearchRequest, parse
from balancer.stages.check_fields import misspelt_providers
from mcpapi.rest.lean import LeanView

_USER_HEADERS = ("x-bowen-user", "x-openwebui-user-email", "x-openwebui-user-id", "x-openwebui-user-name", "x-human-id")
_RUN_HEADERS = ("x-bowen-run", "x-openwebui-chat-id", "x-session-id")


class Facade(LeanView):
    field_names: ClassVar[Mapping[str, str]] = {}  # Bowen's field name -> this API's name, for error messages
    default_count: ClassVar[int] = 5  # the number of results, unless the call or the client's defaults set it
    marks_stale: ClassVar[bool] = False  # whether this API's reply has a place for the note that it is stale
    takes_providers: ClassVar[bool] = True  # whether a caller may add Bowen's field `providers`

    def error_body(self, error: SearchError, message: str) -> object:
        return {"error": message}

    def error_reply(self, error: SearchError) -> tuple[int, object]:
        message, field = error.message, error.field or ""
        if field in self.field_names and message.startswith(f"{field}: "):
            message = self.field_names[field] + message.removeprefix(field)
        return error.status, self.error_body(error, message)

    async def identify(self) -> None:
        if token := self.access.token(basic=True):
            await self._identify_by(token)

    async def identify_by_body(self) -> None:
        fields = self.data if isinstance(self.data, Mapping) else {}
        if not self.access.token(basic=True):
            await self._identify_by(str(fields.get("api_key") or "").strip())
        recording, replay = self.access.recording(fields, self.params)
        if recording or replay:
            self.caller = replace(self.caller, recording=recording, replay=replay)
        if self.takes_providers and len(fields) <= MAX_FIELDS and (name := misspelt_providers(fields)):
            self.caller = replace(self.caller, misspelt_providers=name)

    async def _identify_by(self, token: str) -> None:
        access = self.access
        end_user = access.header(*_USER_HEADERS) or _subject(access.headers.get("x-openwebui-user-jwt", ""))
        run = access.header(*_RUN_HEADERS)
        caller = await access.caller(self.interface, token)
        self.caller = replace(caller, end_user=end_user, run=run, marks_stale=self.marks_stale, whole_pages=True)

    def fields(self) -> Mapping[str, Any]:
        if not isinstance(given := self.given(), Mapping):
            raise SearchError.bad_input(None, "The request must be a JSON object.")
        return given

    def search_defaults(self) -> dict[str, Any]:
        return {"max_results": self.default_count, **self.caller.client.defaults}

    def search_request(self, fields: Mapping[str, Any]) -> Parsed[SearchRequest]:
        return parse(SearchRequest, fields, self.search_defaults())

    async def search_each(self, requests: Sequence[Parsed[SearchRequest]]) -> list[SearchReply]:
        """Searches side by side. All finish even if one fails, so that a retry finds the others in the cache."""
        ends = await search_all(self.gateway, requests, self.caller, unique=False)
        for end in ends:
            if isinstance(end, SearchError):
                raise end
        return [end for end in ends if isinstance(end, SearchReply)]


def notes_field(notes: Sequence[str]) -> dict[str, Sequence[str]]:
    """Bowen's addition to a vendor's reply, which the SDKs pass through."""
    return {"notes": notes} if notes else {}


def _subject(jwt: str) -> str:
    """The JWT's email or subject. No signature is checked: like the user headers, it is taken on trust."""
    if not jwt:
        return ""
    try:
        claims = json.loads(base64.urlsafe_b64decode(jwt.split(".")[1] + "=="))
        return str(claims.get("email") or claims.get("sub") or "")
    except (ValueError, LookupError, AttributeError, RecursionError):
        return ""

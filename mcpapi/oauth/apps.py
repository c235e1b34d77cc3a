"""How an app becomes known: it registers (RFC 7591), or its id is the address of its metadata document."""

import asyncio
import secrets
from datetime import timedelta
from typing import Any, Literal
from urllib.parse import urlsplit

from asgiref.sync import async_to_sync
from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from balancer.core.addresses import is_loopback_http
from balancer.core.callers import hash_token
from balancer.models import App
from fairshare.errors import Overloaded
from pagetext.characters import one_line

REGISTRATIONS_AN_HOUR = 100  # from one address
MAX_UNUSED_APPS = 5000  # above this, the oldest unused apps are deleted
MAX_METADATA_BYTES = 32 * 1024

_DOCUMENT_KEPT = timedelta(hours=1)
_SECONDS_TO_FETCH = 5
_UNSAFE_SCHEMES = ("", "http", "javascript", "vbscript", "data", "blob", "file", "about", "ftp", "ws", "view-source")


class Refused(Exception):
    def __init__(self, code: str, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.code, self.status = code, status


class Metadata(BaseModel):
    """The fields that Bowen uses. The standard says to ignore the others."""

    redirect_uris: list[str] = Field(min_length=1, max_length=20)
    client_name: str | None = None
    client_id: str | None = None
    token_endpoint_auth_method: Literal["none", "client_secret_basic", "client_secret_post"] | None = None
    grant_types: list[str] | None = None

    @model_validator(mode="before")
    @classmethod
    def _public_if_it_can_be(cls, given: Any) -> Any:
        """ChatGPT prefers `private_key_jwt`, which Bowen does not offer, and lists `none` as a method it also has."""
        if isinstance(given, dict) and given.get("token_endpoint_auth_method") == "private_key_jwt":
            others = given.get("token_endpoint_auth_methods_supported")
            if isinstance(others, list) and "none" in others:
                return given | {"token_endpoint_auth_method": "none"}
        return given

    @field_validator("redirect_uris")
    @classmethod
    def _safe(cls, uris: list[str]) -> list[str]:
        if not all(map(_may_return_to, uris)):
            raise ValueError("each must be https, http on loopback or the app's own scheme, with no user or fragment")
        return uris

    @field_validator("grant_types")
    @classmethod
    def _has_code(cls, kinds: list[str] | None) -> list[str] | None:
        if kinds and "authorization_code" not in kinds:
            raise ValueError("must include authorization_code")
        return kinds

    @property
    def name(self) -> str:
        return "".join(filter(str.isprintable, one_line((self.client_name or "")[:1000])))[:100] or "unnamed"


def _may_return_to(uri: str) -> bool:
    if not (len(uri) <= 1000 and uri.isascii() and uri.isprintable()) or set(uri) & set(" #\\"):
        return False
    parts = urlsplit(uri)
    if "@" in parts.netloc or parts.port == 0 or (parts.scheme == "https" and not parts.hostname):
        return False
    return is_loopback_http(uri) or parts.scheme not in _UNSAFE_SCHEMES


def is_registered(app: App, uri: str) -> bool:
    """Whether the app registered this redirect URI. On loopback any port matches, as native apps vary it (RFC 8252)."""
    if uri in app.redirect_uris:
        return True
    return is_loopback_http(uri) and _may_return_to(uri) and _portless(uri) in map(_portless, app.redirect_uris)


def _portless(uri: str) -> tuple[object, ...]:
    parts = urlsplit(uri)
    return parts.scheme, parts.hostname, parts.path or "/", parts.query


def _parsed(body: bytes) -> Metadata:
    if len(body) > MAX_METADATA_BYTES:
        raise Refused("invalid_client_metadata", f"The metadata is over {MAX_METADATA_BYTES} bytes.")
    try:
        return Metadata.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        field = first["loc"][0] if first["loc"] else "the body"
        code = "invalid_redirect_uri" if field == "redirect_uris" else "invalid_client_metadata"
        raise Refused(code, f"{field}: {first['msg'].removeprefix('Value error, ')}.") from None


def register(body: bytes, address: str) -> dict[str, object]:
    """Registers an app and returns the response body. Raises Refused."""
    given = _parsed(body)
    method = given.token_endpoint_auth_method or "client_secret_basic"
    secret = "" if method == "none" else secrets.token_urlsafe(32)
    app = _add(secrets.token_urlsafe(24), given, address, token_hash=secret and hash_token(secret))
    reply = {
        "client_id": app.client_id,
        "client_id_issued_at": int(app.created_at.timestamp()),
        "client_name": app.name,
        "redirect_uris": app.redirect_uris,
        "token_endpoint_auth_method": method,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
    }
    return reply | {"client_secret": secret, "client_secret_expires_at": 0} if secret else reply


def _add(client_id: str, given: Metadata, address: str, **fields: object) -> App:
    recent = App.objects.filter(address=address, created_at__gt=timezone.now() - timedelta(hours=1), used_at=None)
    if recent.count() >= REGISTRATIONS_AN_HOUR:
        raise Refused("temporarily_unavailable", "This address has registered too many apps. Try later.", 429)
    fields |= {"name": given.name, "redirect_uris": given.redirect_uris, "address": address}
    with transaction.atomic():
        unused = App.objects.filter(used_at=None, enabled=True, grants=None).order_by("-pk")
        App.objects.filter(pk__in=list(unused.values_list("pk", flat=True)[MAX_UNUSED_APPS - 1 :])).delete()
        return App.objects.get_or_create(client_id=client_id, defaults=fields)[0]


def stored_app(client_id: object) -> App | None:
    """The app, unless it is switched off."""
    is_storable = isinstance(client_id, str) and client_id.isprintable()
    return App.objects.filter(client_id=str(client_id), enabled=True).first() if is_storable else None


def fetch_if_a_document(client_id: str, address: str) -> None:
    """If `client_id` is an https URL, fetches and stores its metadata, unless fetched recently. Raises Refused."""
    if not client_id.startswith("https://"):
        return
    if not (len(client_id) <= 500 and _is_a_documents_address(client_id)):
        raise Refused("invalid_client", "its id is not an address with a path, and no user or fragment")
    app, now = App.objects.filter(client_id=client_id).first(), timezone.now()
    if app and (not app.enabled or (app.fetched_at and now - app.fetched_at < _DOCUMENT_KEPT)):
        return
    given = _parsed(async_to_sync(_fetch)(client_id))
    if given.client_id != client_id or given.token_endpoint_auth_method not in (None, "none"):
        raise Refused("invalid_client", "its document names another client_id, or asks for a secret")
    app = app or _add(client_id, given, address)
    App.objects.filter(pk=app.pk).update(name=given.name, redirect_uris=given.redirect_uris, fetched_at=now)


def _is_a_documents_address(url: str) -> bool:
    try:
        path = urlsplit(url).path
        return _may_return_to(url) and path not in ("", "/") and not {".", ".."} & set(path.split("/"))
    except ValueError:
        return False


async def _fetch(url: str) -> bytes:
    from pagetext.pages import PageError
    from providers.direct.fetch import PageFetch, Route

    asked: list[str] = []

    async def refuse_redirects(target: str) -> None:
        if asked:
            raise PageError("it redirects")
        asked.append(target)

    try:
        with PageFetch(Route(public_only=True), refuse_redirects) as page_fetch:
            return bytes((await asyncio.wait_for(page_fetch.get(url), _SECONDS_TO_FETCH)).body)
    except (PageError, Overloaded, TimeoutError) as error:
        raise Refused("invalid_client", f"its document cannot be read: {str(error) or 'it took too long'}") from None

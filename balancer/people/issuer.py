"""Fetches the OpenID Connect issuer's metadata and keys, and verifies its tokens. Every method blocks."""

import math
import threading
import time
from functools import cache
from typing import Any
from urllib.parse import quote_plus

import httpx
import jwt
from django.conf import settings

TIMEOUT = 5.0

# Public-key algorithms only. With a shared secret, whoever can verify a token can also forge one.
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_ADDRESSES = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")
_KEPT_SECONDS = 3600
_SECONDS_BETWEEN_TRIES = 10  # otherwise every token with an unknown key id would cause a fetch
_CLOCK_SKEW = 30

Claims = dict[str, Any]


class IssuerError(Exception):
    """The issuer is unreachable or gave an unusable reply. The message is safe to show."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code  # OAuth's error code, if the issuer gave one


class BadToken(Exception):
    """A token failed verification. The message is safe to show."""


class Issuer:
    """Keeps the keys itself: PyJWKClient drops them in an outage of the issuer, and then fetches for every token."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._lock = threading.Lock()
        self._metadata: dict[str, Any] = {}
        self._keys: list[dict[str, Any]] = []
        self._fetched_at = self._tried_at = -math.inf
        self._problem = ""

    def metadata(self) -> dict[str, Any]:
        """The issuer's discovery document. Raises IssuerError if no fetch of it has succeeded."""
        self._refresh(_KEPT_SECONDS)
        return self._metadata

    def verify(self, token: str, audience: str) -> Claims:
        """The claims of a token that the issuer signed for this audience. Raises BadToken or IssuerError."""
        try:
            header = jwt.get_unverified_header(token)
            if (algorithm := header.get("alg")) not in _ALGORITHMS:
                raise BadToken("its algorithm is not accepted")
            claims: Claims = jwt.decode(
                token,
                jwt.PyJWK(self._key(header.get("kid"), algorithm), algorithm),
                algorithms=[algorithm],
                audience=audience,
                issuer=self._metadata["issuer"],
                leeway=_CLOCK_SKEW,
                options={"require": ["exp", "sub"]},
            )
        except (jwt.PyJWTError, ValueError, TypeError) as error:
            raise BadToken(f"it failed a check ({type(error).__name__})") from None
        if not (0 < len(claims["sub"]) <= 255 and claims["sub"].isprintable()):
            raise BadToken("its subject cannot be stored")
        return claims

    def verify_id_token(self, token: str) -> Claims:
        claims = self.verify(token, client_id := settings.BOWEN_OIDC_CLIENT_ID)
        if claims.get("azp", client_id) != client_id:
            raise BadToken("it was issued to another app")
        return claims

    def request_tokens(self, form: dict[str, str]) -> dict[str, Any]:
        """Posts a grant to the token endpoint, with Bowen's credentials. Raises IssuerError."""
        metadata, client_id, secret = self.metadata(), settings.BOWEN_OIDC_CLIENT_ID, settings.BOWEN_OIDC_CLIENT_SECRET
        methods = metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        auth = None
        if secret and "client_secret_basic" in methods:
            auth = quote_plus(client_id), quote_plus(secret)
        else:
            form = form | {"client_id": client_id} | ({"client_secret": secret} if secret else {})
        return call("POST", metadata["token_endpoint"], data=form, auth=auth, headers={"accept": "application/json"})

    def _key(self, key_id: object, algorithm: str) -> dict[str, Any]:
        for max_age in (_KEPT_SECONDS, 0):  # the issuer may have a new key
            self._refresh(max_age)
            for key in self._keys:
                fits = key.get("use", "sig") == "sig" and key.get("alg", algorithm) == algorithm
                if fits and key_id in (None, key.get("kid")):
                    return key
        raise BadToken("the issuer has no such key")

    def _refresh(self, max_age: float) -> None:
        """Refetches the metadata and keys once they are `max_age` seconds old. On failure, the old ones stay in use."""
        with self._lock:
            now = time.monotonic()
            if now - self._fetched_at >= max_age and now - self._tried_at >= _SECONDS_BETWEEN_TRIES:
                try:
                    self._metadata, self._keys = self._fetch()
                    self._fetched_at = now
                except IssuerError as error:
                    self._problem = str(error)
                self._tried_at = time.monotonic()
            if not self._metadata:
                raise IssuerError(self._problem)

    def _fetch(self) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        metadata = call("GET", f"{self.url}/.well-known/openid-configuration")
        if not all(isinstance(metadata.get(name), str) for name in _ADDRESSES):
            raise IssuerError("its discovery document lacks an address")
        if metadata["issuer"].rstrip("/") != self.url:
            raise IssuerError(f"it calls itself {metadata['issuer'][:200]}, which BOWEN_OIDC_ISSUER must equal")
        keys = call("GET", metadata["jwks_uri"]).get("keys")
        return metadata, [key for key in keys if isinstance(key, dict)] if isinstance(keys, list) else []


def call(method: str, url: str, **options: Any) -> dict[str, Any]:
    """Sends a request to the issuer and returns its JSON object. Raises IssuerError on any failure."""
    try:
        response = httpx.request(method, url, timeout=TIMEOUT, **options)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise IssuerError(f"it cannot be reached ({type(error).__name__})") from None
    try:
        body = response.json()
    except ValueError:
        body = None
    if not (response.is_success and isinstance(body, dict)):
        code = str(body.get("error", ""))[:50] if isinstance(body, dict) else ""
        raise IssuerError(f"it gave no usable answer (HTTP {response.status_code}{code and f', {code}'})", code)
    return body


def issuer() -> Issuer:
    return _issuer_at(settings.BOWEN_OIDC_ISSUER)


_issuer_at = cache(Issuer)

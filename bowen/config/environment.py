"""Reads the process's environment variables. A bad value stops startup with an error that names the variable."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import environ
from cryptography.fernet import Fernet
from pydantic import ValidationError

from balancer.core.addresses import is_safe_for_tokens
from balancer.core.text import MAX_RECORDING_NAME_CHARS
from bowen.config.errors import SettingsError
from bowen.config.files import kept_secret, read_secret
from bowen.config.schema import Redis
from pagetext.characters import one_line
from providers.hosts import comparable_host, host_of
from providers.keys import is_placeholder
from providers.units import parse_seconds

_SYNONYMS = {"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off"}
_GO_REDIS = "MCP_WEB_SEARCH_REDIS_"
_HOLDS_A_SECRET = re.compile(
    r".*_(API_KEYS?|PASSWORD|SECRET|SECRET_KEY|TOKEN|ENCRYPTION_KEYS|DATABASE_URL|REDIS_URL|ALERT_URLS)"
    r"|WEBSEARCH_CONFIG|TAVILY_MCP_(URL|AUTH_HEADER)"
)


def text(name: str, default: str = "") -> str:
    """Returns the variable's value. A secret's variable may be left unset, with `NAME_FILE` naming a file to read."""
    value = _unquoted(os.environ.get(name, ""))
    if (not value or is_placeholder(value)) and _HOLDS_A_SECRET.fullmatch(name) and (file := path(f"{name}_FILE")):
        value = _unquoted(read_secret(file, f"{name}_FILE"))
    return value or default


def _unquoted(value: str) -> str:
    """Strips whitespace and quotes: Docker's env files keep quotes, and Windows files leave a carriage return."""
    value = value.strip()
    return value[1:-1] if len(value) >= 2 and value[0] == value[-1] and value[0] in "\"'" else value


def items(name: str, default: str = "") -> list[str]:
    return text(name, default).replace("，", ",").replace(",", " ").split()


def choice(name: str, choices: tuple[str, ...], default: str) -> str:
    value = text(name, default).lower()
    if (value := _SYNONYMS.get(value, value)) not in choices:
        raise SettingsError(f"{name} must be one of: {', '.join(choices)}.")
    return value


def seconds(name: str, default: str) -> float:
    try:
        return parse_seconds(text(name, default))
    except ValueError as error:
        raise SettingsError(f"{name}: {error}.") from None


def networks(name: str, default: str = "") -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(item, strict=False) for item in items(name, default)]
    except ValueError:
        raise SettingsError(f"{name} must list addresses or networks, such as 10.0.0.0/8.") from None


def path(name: str) -> Path | None:
    return Path(value).expanduser().absolute() if (value := text(name)) else None


def recording_name() -> str:
    name = one_line(text("BOWEN_RECORDING"))
    if len(name) > MAX_RECORDING_NAME_CHARS:
        raise SettingsError(f"BOWEN_RECORDING must have at most {MAX_RECORDING_NAME_CHARS} characters.")
    return name


def public_url() -> str:
    url = text("BOWEN_PUBLIC_URL").rstrip("/")
    try:
        parts = urlsplit(url)
        if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.username):
            raise ValueError
        return url and _origin(url) + parts.path
    except ValueError:
        raise SettingsError("BOWEN_PUBLIC_URL must be an address such as https://example.com/bowen.") from None


def allowed_hosts() -> list[str]:
    return [_compared_as(comparable_host, name) for name in items("BOWEN_ALLOWED_HOSTS")]


def allowed_origins() -> frozenset[str]:
    return frozenset(_compared_as(_origin, origin.rstrip("/")) for origin in items("BOWEN_ALLOWED_ORIGINS"))


def _compared_as(convert: Callable[[str], str], entry: str) -> str:
    """An entry that is no web address, such as an editor's origin, is compared as it was written."""
    try:
        return convert(entry)
    except ValueError:
        return entry


def _origin(url: str) -> str:
    """The URL's scheme, host and port, as browsers send them in Host and Origin. Raises ValueError."""
    parts, host = urlsplit(url), host_of(url)
    if not (usual_port := {"http": 80, "https": 443}.get(parts.scheme)):
        raise ValueError
    host = f"[{host}]" if ":" in host else host
    port = "" if parts.port in (None, usual_port) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def oauth(public_url: str) -> bool:
    if (is_on := choice("BOWEN_OAUTH", ("on", "off"), "off") == "on") and not is_safe_for_tokens(public_url):
        raise SettingsError("BOWEN_OAUTH=on needs BOWEN_PUBLIC_URL, as an https address or one on loopback.")
    return is_on


def issuer() -> tuple[str, str, str, str]:
    """The issuer's address, Bowen's id and secret there, and the audience of the issuer's own access tokens."""
    url, audience = text("BOWEN_OIDC_ISSUER").rstrip("/"), text("BOWEN_JWT_AUDIENCE")
    url, client_id = url.removesuffix("/.well-known/openid-configuration"), text("BOWEN_OIDC_CLIENT_ID")
    if (url or client_id or audience) and not is_safe_for_tokens(url):
        raise SettingsError("BOWEN_OIDC_ISSUER must be the issuer's https address, or one on loopback.")
    if url and not (client_id or audience):
        raise SettingsError("BOWEN_OIDC_ISSUER needs BOWEN_OIDC_CLIENT_ID, the id that Bowen has at the issuer.")
    if audience and audience == client_id:
        raise SettingsError("BOWEN_JWT_AUDIENCE must not be the client id, or ID tokens would pass as access tokens.")
    return url, client_id, text("BOWEN_OIDC_CLIENT_SECRET"), audience


def database(home: Path) -> dict[str, Any]:
    if not (url := text("BOWEN_DATABASE_URL")):
        synchronous = choice("BOWEN_SQLITE_SYNC", ("full", "normal"), "full")
        pragmas = f"PRAGMA synchronous={synchronous}; PRAGMA secure_delete=FAST"
        options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": pragmas}
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "bowen.sqlite3", "OPTIONS": options}
    advice = "BOWEN_DATABASE_URL must look like postgres://user:password@host:5432/name"
    config: dict[str, Any] = environ.Env.db_url_config(_checked(url, ("postgres", "postgresql"), advice))
    # Without these, a connection to a server that has vanished hangs for about 15 minutes.
    timeout = {"connect_timeout": 3, "keepalives_idle": 5, "keepalives_interval": 2, "tcp_user_timeout": 10_000}
    return config | {"OPTIONS": timeout | config.get("OPTIONS", {})}


def redis_url(from_file: Redis) -> str:
    if url := text("BOWEN_REDIS_URL"):
        return _checked(url, ("redis", "rediss"), "BOWEN_REDIS_URL must look like redis://:password@host:6379/0")
    given = {name: value for name in Redis.model_fields if (value := text(_GO_REDIS + name.upper()))}
    try:
        redis = Redis.model_validate(from_file.model_dump() | given)
    except ValidationError as error:
        first = error.errors()[0]
        raise SettingsError(f"{_GO_REDIS}{str(first['loc'][0]).upper()}: {first['msg']}.") from None
    password = f":{quote(redis.password, safe='')}@" if redis.password else ""
    url = f"redis://{password}{redis.addr}/{redis.db}"
    return _checked(url, ("redis",), "Redis's addr must look like host:6379") if redis.enabled else ""


def _checked(url: str, schemes: tuple[str, ...], advice: str) -> str:
    """Returns the URL if it is valid, or raises a SettingsError that does not quote it.

    A library's own error would quote the URL, including its password.
    """
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in schemes and parts.port != 0 and "@" not in parts.path + parts.fragment:
            return url
    raise SettingsError(f"{advice}, with any / ? # or @ in a password percent-encoded.")


def secret_key(home: Path) -> str:
    return _shared_secret("BOWEN_SECRET_KEY") or kept_secret(home / "secret_key")


def encryption_keys(home: Path) -> list[str]:
    name, file = "BOWEN_ENCRYPTION_KEYS", home / "encryption_keys"
    given = _shared_secret(name)
    keys = (given or kept_secret(file, lambda: Fernet.generate_key().decode())).replace(",", " ").split()
    try:
        for key in keys or [""]:
            Fernet(key)
    except ValueError:
        raise SettingsError(
            f"{name if given else file} must hold Fernet keys, newest first. "
            "`openssl rand -base64 32 | tr +/ -_` makes one."
        ) from None
    return keys


def _shared_secret(name: str) -> str:
    if text("BOWEN_DATABASE_URL") and not text(name):
        raise SettingsError(f"{name} must be set when BOWEN_DATABASE_URL is, so that every node has the same one.")
    return text(name)

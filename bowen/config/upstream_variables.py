"""Providers that a variable describes: LLM gateways in WEBSEARCH_CONFIG, and a relay in TAVILY_MCP_URL."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Q
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from balancer.core.callers import hash_token
from balancer.models import Client
from bowen.config import environment
from bowen.config.desired_state import DesiredState, Given
from bowen.config.errors import SettingsError
from bowen.config.key_import import keys_in, load_json
from providers.hosts import host_of
from providers.keys import split_keys

_GATEWAYS = "WEBSEARCH_CONFIG"
_RELAY = "TAVILY_MCP_URL"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


class _Gateway(BaseModel):
    model_config = ConfigDict(extra="allow", str_strip_whitespace=True)

    name: str
    baseURL: str
    apiKey: Annotated[list[str], BeforeValidator(lambda keys: split_keys(str(keys))), Field(min_length=1)]
    model: Annotated[
        list[Annotated[str, Field(min_length=1)]],
        BeforeValidator(lambda model: [model] if isinstance(model, str) else model),
        Field(min_length=1),
    ]
    format: Literal["chat", "responses"] = "chat"
    timeoutMs: float = 90_000
    priority: int | None = None


def add_gateways(desired: DesiredState, *, serving: bool) -> None:
    if not (text := environment.text(_GATEWAYS)):
        return
    document = load_json(text, _GATEWAYS)
    entries = document.get("providers") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        raise SettingsError(f'{_GATEWAYS} must look like {{"providers": [{{"name": ..., "baseURL": ...}}]}}.')
    # Each stdio process has its own environment, so only the server undoes entries that were removed from the variable.
    source = f"serve:{_GATEWAYS}" if serving else _GATEWAYS
    if serving:
        desired.sources.add(source)
    seen = set()
    for number, entry in enumerate(entries, 1):
        where = f"{_GATEWAYS}, entry {number}"
        given = (
            {name: value for name, value in entry.items() if value is not None} if isinstance(entry, dict) else entry
        )
        try:
            gateway = _Gateway.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            desired.warnings.append(f"{where}, {next(iter(first['loc']), 'shape')}: {first['msg']}. It was skipped.")
            desired.skipped.add(_slug(str(given.get("name"))) if isinstance(given, dict) else "")
            continue
        name = _slug(gateway.name)
        if name in seen:
            desired.warnings.append(f"{where}: an earlier entry has the same name. It was skipped.")
            continue
        seen.add(name)
        desired.warnings += [f"{where}, {extra[:20]}: unknown field, ignored." for extra in gateway.model_extra or ()]
        fields = {
            "kind": "llm",
            "base_url": gateway.baseURL,
            "timeout": gateway.timeoutMs / 1000,
            "priority": 100 + number if gateway.priority is None else gateway.priority,
            "options": {"models": gateway.model, "format": gateway.format},
        }
        _add(desired, name, fields, gateway.apiKey, source, where)


def add_relay(desired: DesiredState, own_port: int) -> None:
    if not (url := environment.text(_RELAY)):
        return
    keys = keys_in(desired, "tavily_mcp", "TAVILY_API_KEY")
    if _is_this_bowen(url, keys, own_port):
        desired.warnings.append(f"{_RELAY} is this Bowen's own address, so it was not added as a provider.")
        return
    fields: dict[str, Any] = {"kind": "tavily_mcp", "base_url": url}
    if header := environment.text("TAVILY_MCP_AUTH_HEADER"):
        fields["options"] = {"auth_header": header}
    if timeout := environment.seconds("TAVILY_MCP_TIMEOUT", "0"):
        fields["timeout"] = timeout
    _add(desired, "tavily_mcp", fields, keys, _RELAY, _RELAY)


def _add(desired: DesiredState, name: str, fields: dict[str, Any], keys: list[str], source: str, where: str) -> None:
    given = {field: Given(value, source, f"{where}, {field}") for field, value in {"name": name, **fields}.items()}
    desired.providers[name] = desired.providers.get(name, {}) | given
    if keys:
        desired.keys[name] = Given(keys, source.removeprefix("serve:"), where)


def _slug(name: str) -> str:
    return "-".join(name.split())


def _is_this_bowen(url: str, keys: list[str], own_port: int) -> bool:
    """Whether the relay is this Bowen itself: its URL points here, or its key is one of this Bowen's tokens."""
    try:
        parts = urlsplit(url)
        here = host_of(url) in _THIS_MACHINE and parts.port == own_port
    except ValueError:
        return False
    public = bool(settings.BOWEN_PUBLIC_URL) and url.startswith(f"{settings.BOWEN_PUBLIC_URL}/")
    hashes = [hash_token(key) for key in keys]
    return here or public or Client.objects.filter(Q(token_hash__in=hashes) | Q(old_token_hash__in=hashes)).exists()

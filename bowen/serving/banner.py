"""What `bowen serve` prints once it is listening."""

import json
import shlex

from django.conf import settings

from balancer.core.text import counted
from balancer.gateway import Gateway
from balancer.models.anonymous import anonymous_mode
from balancer.routing.plan import is_engine
from balancer.status import VERSION
from bowen.config.files import keys_file


def banner(gateway: Gateway, url: str, monitor_url: str | None, password: str | None, *, local: bool) -> str:
    """`local` tells whether only this machine can reach Bowen."""
    mode = anonymous_mode(gateway.clients.tokens_required)
    anonymous = mode == "on" or (mode == "local" and local)
    base = settings.BOWEN_PUBLIC_URL or url
    files = [str(file) for file in (settings.BOWEN_FILE.path, keys_file(nearby=True)) if file]
    login = f"user admin, password {password} (shown once)" if password else "`bowen password` sets a new password"
    rows = {
        "Admin": f"{base}/admin/  {login}",
        "MCP": f"{base}/mcp  (SSE: {base}/sse)",
        "REST": f"{base}/api/v1/search?query=tides",
        "Tokens": _tokens(anonymous=anonymous, local=local),
        "Monitor": f"{monitor_url}/" if monitor_url else "off",
        "Data": str(settings.BOWEN_HOME),
        "Read": ", ".join(files) or "no settings file",
        "Providers": _providers(gateway),
    }
    if settings.BOWEN_DEMO:  # with these, commands in another terminal use the demo's data and its invented web
        rows["Terminal"] = f"export BOWEN_DEMO=on BOWEN_HOME={shlex.quote(str(settings.BOWEN_HOME))}"
    if settings.BOWEN_RECORDING and not settings.BOWEN_REPLAY:
        rows["Recording"] = f"{settings.BOWEN_RECORDING} (of each client that has a token)"
    server: dict[str, object] = {"type": "http", "url": f"{base}/mcp"}
    if not anonymous:
        server["headers"] = {"Authorization": "Bearer <the output of `bowen token NAME`>"}
    title = f"Bowen {VERSION} is listening on {url}"
    if settings.BOWEN_DEMO:
        title += "\nDEMO: every provider, key and result is simulated, and all is deleted on exit."
    lines = "\n".join(f"  {label:<11}{text}" for label, text in rows.items())
    return f"\n{title}\n\n{lines}\n\nPaste into an MCP client:\n\n  {json.dumps({'mcpServers': {'bowen': server}})}\n"


def _tokens(*, anonymous: bool, local: bool) -> str:
    is_auto = settings.BOWEN_ANONYMOUS == "auto"
    if anonymous and is_auto:
        return "none needed on this machine, until you make the first one or switch sign-in on"
    if anonymous:
        return f"none needed (BOWEN_ANONYMOUS={settings.BOWEN_ANONYMOUS})"
    if is_auto and local:
        return "needed, since this install has had a token or sign-in; BOWEN_ANONYMOUS=local exempts this machine"
    return "needed for every search"


def _providers(gateway: Gateway) -> str:
    def describe(name: str, keys: int) -> str:
        return f"{name} ({counted(keys, 'key') if keys else 'keyless'})"

    if (file := gateway.replay_file) is not None:
        return f"none: replaying {file.name} ({len(file):,} recorded)"
    pools = sorted(gateway.pools.ready("search", "answer"), key=is_engine)
    described = [describe(pool.config.name, sum(map(bool, pool.keys))) for pool in pools]
    return ", ".join(described) or "none yet: add a key in the admin"

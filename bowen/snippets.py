"""Configuration to paste into each client, for `bowen connect` and for the page that shows a new token."""

import json
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

LABELS = {
    "claude-code": "Claude Code",
    "claude-desktop": "Claude Desktop",
    "cursor": "Cursor",
    "vscode": "VS Code",
    "codex": "Codex",
    "open-webui": "Open WebUI",
    "curl": "curl",
}
# The file that each client's snippet goes in. For a client that is not listed, the snippet is a command.
FILES = {
    "claude-desktop": "claude_desktop_config.json",
    "cursor": "~/.cursor/mcp.json",
    "vscode": ".vscode/mcp.json",
    "codex": "~/.codex/config.toml",
    "open-webui": ".env",
}
HTTP_ONLY = ("open-webui", "curl")


class Snippet(NamedTuple):
    client: str  # a key of LABELS
    label: str
    file: str  # "" for a command to run
    text: str


def snippets(base_url: str, token: str = "") -> list[Snippet]:
    """A configuration for each MCP client, to reach `base_url`. With no token they search anonymously."""
    return [http_snippet(client, base_url, token) for client in LABELS]


def http_snippet(client: str, base_url: str, token: str = "") -> Snippet:
    base = base_url.rstrip("/")
    url, headers = f"{base}/mcp", {"Authorization": f"Bearer {token}"} if token else {}
    flags = ["--header", f"Authorization: Bearer {token}"] if token else []
    match client:
        case "claude-code":
            text = shlex.join(["claude", "mcp", "add", "--transport", "http", "bowen", url, *flags])
        case "claude-desktop":
            # Claude Desktop's config accepts only commands, not URLs, and on Windows it splits an argument at a space.
            arguments = ["-y", "mcp-remote", url, *(["--allow-http"] if url.startswith("http:") else [])]
            arguments += ["--header", "X-API-Key:${BOWEN_CLIENT_TOKEN}"] if token else []
            environment = {"BOWEN_CLIENT_TOKEN": token} if token else {}
            text = _entry(client, {"command": "npx", "args": arguments, "env": environment})
        case "codex":
            text = _entry(client, {"url": url, "http_headers": headers})
        case "open-webui":
            text = (
                "ENABLE_WEB_SEARCH=true\nWEB_SEARCH_ENGINE=external\n"
                f"EXTERNAL_WEB_SEARCH_URL={base}/compat/openwebui/search\nEXTERNAL_WEB_SEARCH_API_KEY={token}"
            )
        case "curl":
            body = ["--header", "Content-Type: application/json", "--data", '{"query": "tides"}']
            text = shlex.join(["curl", f"{base}/api/v1/search", *flags, *body])
        case _:
            text = _entry(client, {"type": "http", "url": url, "headers": headers})
    return Snippet(client, LABELS[client], FILES.get(client, ""), text)


def stdio_snippet(client: str, command: Sequence[str], environment: Mapping[str, str]) -> Snippet:
    """The configuration for an MCP client that starts Bowen itself, with no server running."""
    if client == "claude-code":
        flags = [part for name, value in environment.items() for part in ("--env", f"{name}={value}")]
        text = shlex.join(["claude", "mcp", "add", "bowen", *flags, "--", *command])
    else:
        kind = {"type": "stdio"} if client in ("cursor", "vscode") else {}
        text = _entry(client, {**kind, "command": command[0], "args": list(command[1:]), "env": dict(environment)})
    return Snippet(client, LABELS[client], FILES.get(client, ""), text)


def _entry(client: str, fields: Mapping[str, Any]) -> str:
    server = {name: value for name, value in fields.items() if value}
    if client == "codex":
        return "\n".join(["[mcp_servers.bowen]", *(f"{name} = {_toml(value)}" for name, value in server.items())])
    document = {"servers" if client == "vscode" else "mcpServers": {"bowen": server}}
    return json.dumps(document, indent=2, ensure_ascii=False)


def _toml(value: object) -> str:
    """Formats a value as TOML. Strings and arrays have the same syntax as in JSON."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{name} = {_toml(each)}" for name, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)

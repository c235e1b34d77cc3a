"""The environment variables. Their meanings are here; their defaults and choices come from the calls that read them."""

import ast
import re
from functools import cache
from pathlib import Path

import bowen
from manual.markup import blocks, code, one_of, table, value

MEANINGS = {
    "Files and keys": {
        "BOWEN_HOME": "The data folder, with the database, the secrets and the audit's spool. Only its owner can open "
        "it. Unset, it is the platform's folder for user data.",
        "BOWEN_CONFIG": "The YAML file.",
        "BOWEN_KEYS_FILE": "The file `keys.json`.",
        "<NAME>_API_KEY": "Keys for the provider of that name, with commas between. `<NAME>_API_KEYS` is the same. For "
        "a built-in kind that is no preset, as in `TAVILY_API_KEY`, this also makes the provider.",
        "BOWEN_KEYLESS": "When keyless engines get a query. `auto`: while no search provider is set up, or when the "
        "call asks. `on`: also once every keyed provider has failed.",
    },
    "Who gets in": {
        "BOWEN_ADMIN_PASSWORD": "The first password of user `admin`. Unset, one is generated and printed once.",
        "BOWEN_TOKEN": "The token of client `default`.",
        "BOWEN_ANONYMOUS": "Who may search with no token. `local`: callers on this machine. `auto`: the same, until "
        "there is a token or sign-in. `on`: anyone.",
        "BOWEN_OAUTH": "Lets MCP clients sign their user in.",
        "BOWEN_OIDC_ISSUER": "The issuer's address, for single sign-on.",
        "BOWEN_OIDC_CLIENT_ID": "The id that Bowen has at the issuer.",
        "BOWEN_OIDC_CLIENT_SECRET": "Its secret there.",
        "BOWEN_JWT_AUDIENCE": "Accepts the issuer's own access tokens that have this audience.",
    },
    "The network": {
        "BOWEN_PUBLIC_URL": "Bowen's address behind a reverse proxy, with any path prefix.",
        "BOWEN_ALLOWED_HOSTS": "More host names to answer to. `localhost` and IP addresses always pass.",
        "BOWEN_ALLOWED_ORIGINS": "Origins whose pages may call Bowen, such as `http://localhost:6274`.",
        "BOWEN_TRUSTED_PROXIES": "Networks whose `X-Forwarded-For` is believed.",
        "BOWEN_FETCH_ALLOW": "Private networks in which every client may read pages.",
        "HTTPS_PROXY": "Applies to calls to providers and sinks, as do `HTTP_PROXY`, `NO_PROXY` and `SSL_CERT_FILE`.",
    },
    "Storage": {
        "BOWEN_DATABASE_URL": "PostgreSQL, in place of SQLite. A bare `DATABASE_URL` is ignored, since an editor would "
        "pass its own project's.",
        "BOWEN_SQLITE_SYNC": "With `full`, each commit waits for the disk. With `normal`, a power cut can lose the "
        "last audit rows and changes.",
        "BOWEN_REDIS_URL": "Redis.",
        "BOWEN_SECRET_KEY": "Signs logins. Required with `BOWEN_DATABASE_URL`, and else generated in the data folder.",
        "BOWEN_ENCRYPTION_KEYS": "Fernet keys, newest first, with commas between. Required with `BOWEN_DATABASE_URL`, "
        "and else generated in the data folder.",
    },
    "Running": {
        "ENV": "`production` gives JSON logs, and makes `BOWEN_ANONYMOUS` and `BOWEN_KEYLESS` default to `off`.",
        "BOWEN_LOG_LEVEL": "Logs go to standard error. `NO_COLOR` takes their colour out. The commands that make "
        "calls, such as `bowen search`, default to `warning`.",
        "BOWEN_ALERT_URLS": "Apprise URLs for alerts, with spaces between, beside the channels in the admin.",
        "OTEL_EXPORTER_OTLP_ENDPOINT": "Where spans go.",
        "BOWEN_DRAIN_DELAY": "After SIGTERM, how long Bowen goes on listening while `/ready` fails.",
        "BOWEN_SSE_HEARTBEAT": "The time between keep-alives on an idle SSE stream.",
        "BOWEN_BROWSER": "The program that renders pages, or `off`. Unset, it is a Chromium on `PATH`.",
        "BOWEN_BROWSER_SANDBOX": "`off` runs Chromium without its sandbox.",
        "BOWEN_RECORDING": "The recording of every call that names none.",
        "BOWEN_REPLAY": "A recording's file. Every call is answered from it alone, and nothing is called.",
    },
    "From other tools": {
        "MCP_WEB_SEARCH_REDIS_ENABLED": "With `_ADDR`, `_PASSWORD` and `_DB`: Redis, in Go Bowen's names.",
        "WEBSEARCH_CONFIG": "LLM gateways, as web-search-mcp takes them.",
        "TAVILY_MCP_URL": "A relay of Tavily, as tavily_mcp takes it.",
    },
}
# Passed to child processes, or named in a snippet for another program.
INTERNAL = {"BOWEN_DEMO", "BOWEN_OWN_PORT", "BOWEN_OWN_MONITOR", "BOWEN_CLIENT_TOKEN"}

_NAME = re.compile(r'"(BOWEN_[A-Z_]+)"')


@cache
def _sources() -> list[str]:
    texts = (file.read_text("utf-8") for file in sorted(Path(bowen.__file__).parent.rglob("*.py")))
    return [text for text in texts if _NAME.search(text)]


def names_in_the_code() -> set[str]:
    return {name for text in _sources() for name in _NAME.findall(text)} - INTERNAL


def _defaults_and_choices() -> dict[str, tuple[str, list[str]]]:
    """Finds calls such as `choice(NAME, CHOICES, DEFAULT)` and `seconds(NAME, DEFAULT)`."""
    found = {}
    for node in (node for text in _sources() for node in ast.walk(ast.parse(text))):
        match node:
            case ast.Call(ast.Name(reader) | ast.Attribute(attr=reader), [ast.Constant(str(name)), *choices, last]):
                if reader in ("choice", "seconds", "networks", "text", "items") and name.startswith("BOWEN_"):
                    default = last.orelse if isinstance(last, ast.IfExp) else last  # the one outside production
                    found[name] = ast.literal_eval(default), ast.literal_eval(choices[0]) if choices else []
    return found


def variables() -> str:
    read, parts = _defaults_and_choices(), []
    for title, meanings in MEANINGS.items():
        rows = []
        for name, meaning in meanings.items():
            default, choices = read.get(name, ("", []))
            rows.append((code(name), value(default), f"{meaning} {one_of(choices)}"))
        parts += [f"## {title}", table(("Variable", "Default", "Meaning"), rows)]
    return blocks(*parts)

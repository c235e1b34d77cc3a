"""Records what a running Bowen offers to programs. It uses only public ways in, so it runs on any release.

offers      for each subject, facts that must stay true
requires    for each subject, what a caller must give, which must not grow
inputs      JSON schemas of what is taken
outputs     JSON schemas of what is given back
components  the schemas that those refer to
"""

import asyncio
import csv
import json
import subprocess
from pathlib import Path

import yaml
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from prometheus_client.parser import text_string_to_metric_families

from tests.release.calls import REQUESTS, TOOLS
from tests.support.mcp_clients import official_client

_PROSE = {"description", "title", "summary", "example", "examples", "x-spec-enum-id"}
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
# The labels whose values are Bowen's own words, which alert rules match on.
_FIXED_LABELS = {"part", "reason"}


def observe(install):
    """`install` has a release's settings, and no data yet."""
    script = Path(__file__).with_name("introspection.py").read_text("utf-8")
    surface = json.loads(install.python(f"exec({script!r}, {{}})")) | {"inputs": {}, "outputs": {}}
    token = install.run("token", "ops", "--admin").stdout.strip()
    server = install.serve(BOWEN_ANONYMOUS="local")
    server.http.headers["authorization"] = f"Bearer {token}"

    asyncio.run(_observe_mcp(surface, install, server))
    _observe_openapi(surface, server.http.get("/api/schema", headers={"accept": "application/json"}).json())
    surface["offers"] |= _replies(server, token) | _monitor(server)
    surface["offers"]["output of search --json"] = _fields(json.loads(install.run("search", "tides", "--json").stdout))
    for part in ("offers", "requires"):
        surface[part] = {subject: sorted(set(facts)) for subject, facts in surface[part].items()}
    return surface


def save(surface, folder):
    """One line a subject. A fact that another implies, as a field's type does its presence, is left out."""
    lines = []
    for facts in surface["offers"].values():
        facts[:] = [fact for fact in facts if not any(each.startswith((f"{fact}:", f"{fact}.")) for each in facts)]
    for part, subjects in sorted(surface.items()):
        lines.append(f"{part}:\n")
        for subject, value in sorted(subjects.items()):
            lines.append(f"  {json.dumps(subject)}: {json.dumps(value, ensure_ascii=False, sort_keys=True)}\n")
    (folder / "surface.yaml").write_text("".join(lines), "utf-8")


def load(folder):
    return yaml.load((folder / "surface.yaml").read_text("utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


async def _observe_mcp(surface, install, server):
    for toolset, arguments in TOOLS.items():
        async with Client(f"{server.url}/mcp?toolset={toolset}") as client:
            await _list_tools(surface, f"toolset {toolset}", client)
            for name, given in arguments.items():
                result = await client.call_tool(name, given)
                facts = ["fails" if result.is_error else "succeeds", *(each.type for each in result.content)]
                surface["offers"][f"call of {toolset} {name}"] = facts + _fields(result.structured_content or {})
    async with Client(f"{server.url}/api/mcp") as client:
        surface["offers"]["tools at /api/mcp"] = [tool.name for tool in (await client.list_tools()).tools]
    async with official_client("sse", install, server) as client:
        surface["offers"]["tools at /sse"] = [tool.name for tool in (await client.list_tools()).tools]
    bridge = str(Path(install.program).with_name("tavily-mcp"))
    env = install.env | {"TAVILY_MCP_URL": f"{server.url}/api/mcp"}
    command = StdioServerParameters(command=bridge, env=env, cwd=install.folder)
    async with Client(stdio_client(command, errlog=subprocess.DEVNULL)) as client:
        await _list_tools(surface, "tavily-mcp", client)


async def _list_tools(surface, subject, client):
    for tool in (await client.list_tools()).tools:
        surface["inputs"][f"{subject}: {tool.name}"] = _without_prose(tool.input_schema)
        if tool.output_schema:
            surface["outputs"][f"{subject}: {tool.name}"] = _without_prose(tool.output_schema)


def _observe_openapi(surface, document):
    surface["components"] = {name: _without_prose(each) for name, each in document["components"]["schemas"].items()}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            subject, parameters = f"{method.upper()} {path}", operation.get("parameters", [])
            replies = operation["responses"]
            surface["offers"][f"openapi {subject}"] = [f"id {operation['operationId']}", *replies]
            surface["inputs"][f"{subject} parameters"] = {
                "type": "object",
                "properties": {f"{each['in']} {each['name']}": _without_prose(each["schema"]) for each in parameters},
                "required": [f"{each['in']} {each['name']}" for each in parameters if each.get("required")],
            }
            for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
                surface["inputs"][f"{subject} {media_type}"] = _without_prose(body["schema"])
            for status, reply in replies.items():
                for media_type, body in reply.get("content", {}).items():
                    surface["outputs"][f"{subject} {status} {media_type}"] = _without_prose(body["schema"])


def _replies(server, token):
    def first(path):
        return server.http.get(f"/api/v1/{path}").json()["results"][0]["id"]

    ids = {"key": first("keys?provider=tavily"), "breaker": first("breakers"), "search": first("searches")}
    return {
        " ".join(("reply to", method, path, *case)): _facts(
            server.http.request(method, path.format(token=token, **ids), json=body)
        )
        for method, path, body, *case in REQUESTS
    }


def _monitor(server):
    pages = {path: server.http.get(server.monitor_url + path) for path in ("/", "/health", "/status", "/prometheus")}
    offers = {f"reply to GET {path} on the monitor port": _facts(reply) for path, reply in pages.items()}
    for family in text_string_to_metric_families(pages["/prometheus"].text):
        if family.name.startswith(("bowen_", "django_http_requests_")) and not family.name.endswith("_created"):
            facts = offers[f"metric {family.name}"] = [family.type]
            for sample in family.samples:
                facts += [sample.name, *(f"label {name}" for name in sample.labels)]
                facts += [f"{name}={value}" for name, value in sample.labels.items() if name in _FIXED_LABELS]
    return offers


def _facts(reply):
    media_type = reply.headers.get("content-type", "no body").partition(";")[0]
    facts = [f"HTTP {reply.status_code}", media_type]
    if media_type == "application/json":
        return facts + _fields(reply.json())
    if media_type == "text/csv":  # a spreadsheet reads columns by position
        header = next(csv.reader(reply.text.removeprefix("\ufeff").splitlines()))
        return facts + [f"column {position}: {name}" for position, name in enumerate(header)]
    if "json" in media_type:
        return facts + _fields([json.loads(line) for line in reply.text.splitlines()])
    return facts


def _fields(value, path=""):
    """The path and type of each value. A null says only that the field is there."""
    if value is None:
        return [path]
    facts = [path, f"{path}: {_JSON_TYPES[type(value)]}"] if path else []
    if isinstance(value, dict):
        if path.endswith(".inputSchema"):  # it is among the inputs
            return facts
        if path.rpartition(".")[2].startswith("by_"):  # its keys are data, such as the names of providers
            return facts + [fact for each in value.values() for fact in _fields(each, f"{path}.*")]
        return facts + [fact for name, each in value.items() for fact in _fields(each, f"{path}.{name}")]
    if isinstance(value, list):
        return facts + [fact for each in value for fact in _fields(each, f"{path}[]")]
    return facts


def _without_prose(schema):
    if isinstance(schema, list):
        return [_without_prose(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {word: _without_prose(value) for word, value in schema.items() if word not in _PROSE}
    if "properties" in schema:  # a field may itself be called title
        kept["properties"] = {name: _without_prose(each) for name, each in schema["properties"].items()}
    return kept

import json
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import httpx
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from bowen.snippets import LABELS, http_snippet, stdio_snippet


def server_in(client, text):
    if client == "codex":
        return tomllib.loads(text)["mcp_servers"]["bowen"]
    return json.loads(text)["servers" if client == "vscode" else "mcpServers"]["bowen"]


def test_a_path_with_spaces_quotes_and_backslashes_survives_each_format():
    command, environment = ["C:\\Users\\李 O'Neil\\bowen.exe", "stdio"], {"BOWEN_HOME": 'D:\\my "data"'}
    for client in ("claude-desktop", "cursor", "vscode", "codex"):
        server = server_in(client, stdio_snippet(client, command, environment).text)
        assert ([server["command"], *server["args"]], server["env"]) == (command, environment)
    words = shlex.split(stdio_snippet("claude-code", command, environment).text)
    assert words[-4:] == [f"BOWEN_HOME={environment['BOWEN_HOME']}", "--", *command]


def test_every_client_gets_the_address_and_the_token(bowen):
    for client in LABELS:
        text = bowen("connect", client, "--url", "https://example.com/bowen/", "--token", "bw-abc", only_stdout=True)
        assert "bw-abc" in text
        assert "https://example.com/bowen/" in text
        assert "bowen//" not in text
    assert server_in("codex", http_snippet("codex", "http://h", "t").text)["http_headers"] == {
        "Authorization": "Bearer t"
    }


def test_it_says_when_a_token_is_needed(bowen, settings):
    assert "Authorization" not in bowen("connect", "curl")
    settings.BOWEN_PUBLIC_URL = "https://example.com"
    assert "`bowen token curl`" in bowen("connect", "curl")
    assert "failed: --url" in bowen("connect", "curl", "--url", "example.com")


async def test_an_mcp_client_starts_bowen_from_the_printed_configuration(install, tmp_path_factory):
    if install.database_url:
        pytest.skip("on PostgreSQL it prints the server's address")
    install.add("tavily")
    server = server_in("claude-desktop", install.run("connect", "claude-desktop").stdout)
    assert Path(server["command"]).is_absolute()
    elsewhere = tmp_path_factory.mktemp("editor")
    with (elsewhere / "log").open("w") as log:
        async with (
            stdio_client(StdioServerParameters(**server, cwd=elsewhere), log) as pipes,
            ClientSession(*pipes) as mcp,
        ):
            await mcp.initialize()
            assert not (await mcp.call_tool("web_search", {"query": "tides"})).is_error
    assert install.audit("door, provider") == [("stdio", "tavily")]


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_curl_and_open_webui_snippets_search(install):
    install.add("tavily")
    server, token = install.serve(BOWEN_ANONYMOUS="off", BOWEN_TOKEN="bw-for-this-test"), "bw-for-this-test"
    curl = subprocess.run(
        http_snippet("curl", server.url, token).text, shell=True, env=install.env, capture_output=True
    )
    variables = dict(line.split("=") for line in http_snippet("open-webui", server.url, token).text.splitlines())
    headers = {"Authorization": f"Bearer {variables['EXTERNAL_WEB_SEARCH_API_KEY']}"}
    hits = httpx.post(
        variables["EXTERNAL_WEB_SEARCH_URL"], json={"query": "tides", "count": 2}, headers=headers, trust_env=False
    )
    assert (json.loads(curl.stdout)["provider"], len(hits.json())) == ("tavily", 2)

import io
import json
import re
import subprocess
from pathlib import Path

import psutil
import pytest

from bowen.cli import expand_aliases
from mcpapi.mcp.framing import framed, read_frames
from tests.support.install import Install
from tests.support.replies import INITIALIZED, initialize, rpc, tool_call


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("", "serve"),
        ("--port 9", "serve --port 9"),
        ("-port=9 -config f", "serve --port=9 --config f"),
        ("--config f --stdio", "stdio --config f"),
        ("search --stdio", "search --stdio"),
    ],
)
def test_go_style_flags(given, meant):
    assert expand_aliases(given.split()) == meant.split()


@pytest.mark.parametrize("counted", [False, True], ids=["lines", "content-length"])
def test_stdio_answers_piped_frames_in_kind_and_prints_nothing_else(tmp_path, counted):
    with Install(tmp_path) as install:
        install.add("tavily", latency=0.5)
        failing = tool_call({"query": "b", "timeout": 0.01}, id=3)
        messages = [
            initialize(),
            INITIALIZED,
            tool_call({"query": "潮汐"}, id=2),
            failing,
            {"id": 4},
            rpc("tools/list", id=5),
        ]
        bodies = [json.dumps(message, ensure_ascii=False).encode() for message in messages]
        bodies += [
            b"{oops",
            json.dumps(tool_call({"query": "潮汐"}), ensure_ascii=False).encode("gbk"),
            b"x" * 1_100_000,
        ]

        stdin = b"".join(framed(body, counted=counted) for body in bodies)
        stdout = install.run(
            "--stdio", "--toolset", "minimal", stdin=stdin, BOWEN_LOG_LEVEL="debug", PYTHONIOENCODING="ascii"
        ).stdout

    frames = list(read_frames(io.BytesIO(stdout)))
    assert b"".join(framed(frame.body, counted=counted) for frame in frames) == stdout
    replies = [json.loads(frame.body) for frame in frames]
    by_id = {reply["id"]: reply for reply in replies}
    assert "潮汐" in by_id[2]["result"]["content"][0]["text"]
    assert (by_id[3]["result"]["isError"], by_id[4]["error"]["code"], len(by_id[5]["result"]["tools"])) == (
        True,
        -32600,
        1,
    )
    assert [reply["error"]["code"] for reply in replies if reply["id"] is None] == [-32700, -32700, -32600]


@pytest.mark.parametrize("ending", ["end of input", "SIGTERM"])
def test_stdio_opens_no_port_starts_no_child_and_exits_cleanly(install, ending):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([install.program, "stdio"], env=install.env, cwd=install.folder, **pipes) as process:
        process.stdin.write(json.dumps(initialize()).encode() + b"\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "bowen-web-search"
        watched = psutil.Process(process.pid)
        assert not watched.children() and not [each for each in watched.net_connections() if each.status == "LISTEN"]

        process.terminate() if ending == "SIGTERM" else process.stdin.close()

        assert process.wait(30) == 0


def test_only_serve_reads_files_under_the_working_folder(install):
    tavily = install.add("tavily")
    (install.folder / "config/mcp").mkdir(parents=True)
    install.config_file.rename(install.folder / "config/mcp/web-search.yaml")
    (install.folder / "keys.json").write_text(json.dumps({"tavily": install.env.pop("TAVILY_API_KEYS")}))
    del install.env["BOWEN_CONFIG"]

    install.run("stdio")
    assert install.sql("SELECT name FROM bowen_providers_provider WHERE name = 'tavily'") == []

    assert install.serve().search("tides").status_code == 200
    assert tavily.call_count == 1


def test_a_call_from_the_terminal_logs_nothing(install):
    install.add("tavily")
    assert install.run("search", "kiln").stderr == ""


def test_search_from_the_terminal(install):
    tavily = install.add("tavily")

    text = install.run("search", "kiln", "glaze").stdout
    reply = json.loads(
        install.run(
            "search", "潮汐", "--json", "--max-results", "2", "--exclude-domains", "a.example", "--no-cache"
        ).stdout
    )
    bad = install.run("search", "a", "--country", "Narnia", check=False)

    assert text.startswith("1. kiln glaze") and "5 results from tavily" in text
    assert (reply["total_count"], tavily.calls[1].json["exclude_domains"]) == (2, ["a.example"])
    assert (bad.returncode, "country: must be" in bad.stderr, install.audit()) == (2, True, [("cli", "ok")] * 2)


def test_tokens_are_made_replaced_and_revoked(install):
    server = install.serve(BOWEN_TOKEN="a-token-for-containers")

    def works(token):
        return server.http.get("/status", headers={"x-api-key": token.strip()}).status_code == 200

    first = install.run("token", "app").stdout
    second = install.run("token", "app", "--grace", "1h").stdout
    assert first.startswith("bw-") and first.count("\n") == 1
    assert works(first) and works(second) and works("a-token-for-containers")

    assert install.run("token", "app", "--revoke").stdout == ""
    assert not works("wrong")  # which waits for the server to catch up
    assert not works(first) and not works(second)


def test_the_demo_is_labelled_and_ignores_real_keys_and_files(install):
    real = install.add("tavily")

    server = install.serve(command="demo")

    assert (
        "simulated" in server.log and "simulated" in server.search("tides", mode="merge").json()["results"][0]["title"]
    )
    assert real.call_count == 0
    assert str(install.home) not in server.log
    install.home = Path(re.search(r"Data +(.+)", server.log)[1])
    install.database_url = None
    assert install.sql("SELECT name, call_count FROM bowen_balancer_recording") == [("simulated-tides", 3)]


def test_a_database_made_by_migrate_is_put_in_wal_mode(tmp_path):
    with Install(tmp_path) as install:
        install.run("migrate")
        install.run("token", "app")

        assert install.sql("PRAGMA journal_mode") == [("wal",)]

"""Runs the manual's examples as they are written, with only addresses and made-up secrets put in."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bowen import plugin
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from bowen.demo.simulators import SIMULATORS
from tests.support.credentials import bearer
from tests.support.docs import commands, page
from tests.support.install import Install

processes = pytest.mark.processes


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(f"docs/{name}.md"), re.DOTALL)


def example(name, words):
    """The one shell block of the page that has these words."""
    (block,) = [each for each in commands(f"docs/{name}.md") if words in each]
    return block


def documents(text):
    """The JSON documents that a script printed one after another."""
    found, rest = [], text.strip()
    while rest:
        document, end = json.JSONDecoder().raw_decode(rest)
        found.append(document)
        rest = rest[end:].strip()
    return found


def field_paths(value, prefix=""):
    if isinstance(value, list):
        return {path for each in value for path in field_paths(each, prefix)}
    if not isinstance(value, dict):
        return set()
    return {path for name, each in value.items() for path in (prefix + name, *field_paths(each, f"{prefix}{name}."))}


class Reader:
    """Someone with a running Bowen, who pastes examples into a shell."""

    def __init__(self, install):
        self.install, self.tavily = install, install.add("tavily")
        install.config["providers"]["direct"] = {"enabled": False}  # the examples' sites are not on loopback
        install.write_config()
        self.gateway = SIMULATORS["llm"](["sk-simulated-key-for-tests"])
        gateways = re.search(r"WEBSEARCH_CONFIG='(.*?)'", example("guides/move-in", "WEBSEARCH_CONFIG"), re.DOTALL)[1]
        gateways = gateways.replace("https://llm.example", install.host.start(self.gateway))
        install.env["WEBSEARCH_CONFIG"] = gateways.replace("sk-...", "sk-simulated-key-for-tests")
        install.env["BOWEN_ANONYMOUS"] = "local"  # examples with a token stand beside those with none
        self.admin = install.run("token", "ops", "--admin").stdout.strip()
        self.env = install.env | {"ADMIN": self.admin, "TOKEN": install.run("token", "app").stdout.strip()}
        self.env["PATH"] = f"{Path(install.program).parent}{os.pathsep}{os.defpath}"
        self.server = install.serve()

    def run(self, script, stdin=""):
        script = script.replace("http://127.0.0.1:8080", self.server.url)
        done = subprocess.run(
            ["sh", "-ec", script], env=self.env, cwd=self.install.folder, input=stdin, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def manage(self, method, path):
        return self.server.http.request(method, path, headers=bearer(self.admin))


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with Install(tmp_path_factory.mktemp("manual")) as install:
        yield Reader(install)


@processes
def test_the_rest_examples_search(reader):
    posted, asked = documents(reader.run(example("reference/rest", "$TOKEN")))

    assert posted["total_count"] == 3
    assert asked["results"]
    assert all(re.match(r"https://[^/]*\b(noaa|nasa)\.gov/", each["url"]) for each in asked["results"])


@processes
def test_an_error_is_as_the_manual_shows(reader):
    assert reader.server.http.post("/api/v1/search", json={}).json() == json.loads(blocks("reference/rest", "json")[0])


@processes
def test_the_management_examples_add_keys_and_change_a_setting(reader):
    script = example("reference/rest", "keys-to-add.json")
    keys = json.loads(re.search(r"# keys-to-add.json: (.*)", script)[1])
    keys["keys"] = [reader.tavily.new_key() for _ in keys["keys"]]
    (reader.install.folder / "keys-to-add.json").write_text(json.dumps(keys))

    added, settings = documents(reader.run(script))

    assert (len(added["added"]), settings["cache"]["ttl"]) == (2, 600)


@processes
def test_the_batch_example_makes_each_search(reader):
    reader.run(example("concepts/searching", "/batch"))
    assert {"spring tides", "neap tides"} <= {call.query for call in reader.tavily.calls}


@processes
def test_the_context_example_has_every_field_that_the_manual_shows(reader):
    over_rest, in_the_terminal = example("guides/get-evidence", "/api/v1/context").splitlines()

    shown = field_paths(json.loads(blocks("guides/get-evidence", "json")[0]))
    assert shown - field_paths(json.loads(reader.run(over_rest))) == set()
    assert re.search(r"^\[1\] .* https://", reader.run(in_the_terminal), re.MULTILINE)


@processes
def test_the_extract_example_reads_its_page(reader):
    script = example("concepts/reading", "/api/v1/extract").replace(
        "example.com", "sea.example"
    )  # a real name is looked up
    (read,) = json.loads(reader.run(script))["results"]
    assert (read["url"], bool(read["content"])) == ("https://sea.example/tides", True)


@processes
def test_the_gateway_example_answers_with_the_first_model(reader):
    assert json.loads(reader.run(example("guides/move-in", "WEBSEARCH_CONFIG")))["answer"]
    assert reader.gateway.calls[-1].json["model"] == "first-choice"


@processes
def test_the_python_example_gives_the_fields_that_its_comments_name(reader):
    (code,) = blocks("guides/move-in", "python")
    code += "import json; print(json.dumps([found, pages, site, links]))"
    env = reader.env | {"TAVILY_MCP_URL": f"{reader.server.url}/api/mcp"}

    replies = json.loads(subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, check=True).stdout)

    comments = re.findall(r"  # (.*)", code)
    named = [comments[at - 1] if each == "the same" else each for at, each in enumerate(comments)]
    assert [reply["error"] for reply in replies] == [None] * 4
    assert [set(names.split(", ")) - reply.keys() for names, reply in zip(named, replies, strict=True)] == [set()] * 4


@processes
def test_the_token_examples_leave_one_client_revoked_and_one_an_admin(reader):
    *for_the_bot, for_deploy = re.findall(
        r"^bw-\S+", reader.run(example("guides/cap-spending", "--revoke")), re.MULTILINE
    )

    tokens = [*for_the_bot, for_deploy]
    statuses = [reader.server.http.get("/api/v1/keys", headers=bearer(each)).status_code for each in tokens[::-1]]
    assert statuses == [200, 401, 401]


@processes
def test_the_connect_examples_print_a_configuration_each(reader):
    printed = [reader.run(line) for line in example("guides/cap-spending", "bowen connect").splitlines()]

    local, remote = (json.loads(each)["mcpServers"]["bowen"] for each in printed)
    assert ("stdio" in local["args"], remote["url"]) == (True, "https://search.example.com/mcp")


@processes
def test_the_export_example_saves_one_persons_searches(reader):
    reader.server.http.post("/api/v1/search", json={"query": "asked by ada"}, headers={"x-bowen-user": "ada"})

    reader.run(example("reference/audit", "/export"))

    (file,) = reader.install.folder.glob("*.csv")
    _header, row = file.read_text("utf-8").splitlines()
    assert "asked by ada" in row


@processes
def test_the_erase_example_deletes_one_persons_searches(reader):
    reader.server.http.post("/api/v1/search", json={"query": "erase"}, headers={"x-bowen-user": "ada@example.com"})
    assert ("ada@example.com",) in reader.install.audit("end_user")

    reader.run(example("concepts/audit", "bowen erase"), stdin="yes\n")

    assert ("ada@example.com",) not in reader.install.audit("end_user")


@processes
def test_the_seal_examples_verify(reader):
    assert "The audit is intact." in reader.run(example("guides/prove-the-audit", "bowen audit seal"))


@processes
def test_every_list_of_the_management_table_is_served(reader):
    table = page("docs/reference/rest.md").split("| Under `/api/v1/` |")[1].split("\n\n")[0]
    paths = re.findall(r"^\| `([^`{]+)`[^|]*\| (?:list|the same|`GET`)", table, re.MULTILINE)

    assert len(paths) > 10
    assert [path for path in paths if reader.manage("GET", f"/api/v1/{path}").status_code != 200] == []


@pytest.mark.django_db
@pytest.mark.parametrize(
    "text",
    [
        "".join(blocks("guides/let-a-company-in", "yaml")),
        *blocks("reference/sinks", "yaml"),
        *blocks("reference/rankers", "yaml"),
    ],
    ids=lambda text: text.partition(":")[0],
)
def test_a_yaml_example_is_imported_without_a_warning(text, tmp_path, monkeypatch):
    for name in ("tavily", "brave"):  # a team lists them
        monkeypatch.setenv(f"{name.upper()}_API_KEY", SIMULATORS[name]().new_key())
    (secret := tmp_path / "secret").write_text("a-made-up-secret-for-tests")
    (file := tmp_path / "bowen.yaml").write_text(re.sub(r"/run/secrets/[\w-]+", str(secret), text), "utf-8")

    assert import_settings(read_yaml(file), serving=True) == []


def test_every_attribute_and_method_that_the_manual_gives_a_plug_in_exists():
    tables = page("docs/reference/plugins.md").split("| Attribute |")[1]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE))
    names = set(re.findall(r"`(?:async )?(\w+)", first_cells))

    assert len(names) > 15
    assert names - {*dir(plugin.Adapter), *plugin.Adapter.__annotations__} == set()

"""Runs the manual's examples as they are written, with only addresses and made-up secrets put in."""

import json
import re
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import pytest
import yaml

from bowen import plugin
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from bowen.demo.simulators import SIMULATORS
from tests.support import examples
from tests.support.credentials import bearer
from tests.support.docs import page
from tests.support.examples import blocks
from tests.support.install import Install
from tests.support.wheel import ROOT

processes = pytest.mark.processes

GUIDES = sorted(f"docs/guides/{file.name}" for file in ROOT.glob("docs/guides/*.md"))
PAGES = ["README.md", "docs/getting-started.md", "docs/quick-start.zh.md", *GUIDES]


def runs_of(name):
    """A page's examples up to its first settings, and those after them."""
    first = list(takewhile(lambda block: not block.is_settings, found := blocks(name)))
    return [each for each in first if each.runs], [each for each in found[len(first) :] if each.runs]


def example(name, words):
    """The one block of the page that has these words."""
    (block,) = [each for each in blocks(f"docs/{name}.md") if words in each.text]
    return block


def documents(text):
    """The JSON documents that a script printed one after another."""
    found, rest = [], text.strip()
    while rest:
        document, end = json.JSONDecoder().raw_decode(rest)
        found.append(document)
        rest = rest[end:].strip()
    return found


class Reader:
    """Someone with a running Bowen and a token, who pastes examples into a shell."""

    def __init__(self, install, server):
        self.install, self.server = install, server
        self.env = install.env | {"HOME": str(install.folder), "TAVILY_MCP_URL": f"{server.url}/api/mcp"}
        self.env["PATH"] = examples.search_path(install.folder / "bin")
        self.env["TOKEN"] = install.run("token", "reader").stdout.strip()

    def run(self, *pasted):
        return examples.run(pasted, self.server.url, self.env, self.install.folder)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Install(tmp_path_factory.mktemp("demo")) as install:
        server = install.serve(command="demo")
        exported = re.search(r"export (.*)", server.log)[1]
        install.env = {name: value for name, value in install.env.items() if not name.startswith("BOWEN_")}
        install.env |= dict(each.split("=") for each in shlex.split(exported))
        install.home = Path(install.env["BOWEN_HOME"])
        reader = Reader(install, server)
        reader.env["ADMIN"] = install.run("token", "manager", "--admin").stdout.strip()
        no_hedging = {"routing": {"hedge_enabled": False}}  # on a slow machine, another provider could answer first
        server.http.patch("/api/v1/settings", json=no_hedging, headers=bearer(reader.env["ADMIN"])).raise_for_status()
        reader.env["TAVILY_KEY"] = "tvly-simulated-1"
        yield reader


@pytest.fixture(scope="module")
def configured(tmp_path_factory, migrated_home):
    """A server with every guide's YAML in its settings file, since the demo reads none."""
    with Install(tmp_path_factory.mktemp("configured")) as install:
        shutil.copytree(migrated_home, install.home)
        install.add("tavily")
        install.config["providers"]["direct"] = {"enabled": False}  # the simulator's links lead nowhere
        wiki, ollama = SIMULATORS["http"](), SIMULATORS["model"]()
        ollama.models = ("qwen3",)
        stand_ins = {"https://wiki.corp.example": wiki, "http://127.0.0.1:11434": ollama}
        addresses = {old: install.host.start(simulator) for old, simulator in stand_ins.items()}
        for text in (block.text for name in PAGES for block in blocks(name) if block.is_settings):
            for old, new in addresses.items():
                text = text.replace(old, new)
            for section, entries in yaml.safe_load(text).items():
                install.config.setdefault(section, {}).update(entries)
        install.write_config()
        reader = Reader(install, install.serve())  # with no scheduler, nothing is sent to a sink
        reader.env["WIKI_KEY"] = wiki.new_key()
        yield reader


def test_the_guides_have_at_most_12000_words():
    assert sum(len(page(name).split()) for name in GUIDES) <= 12_000


def is_held(block, name):
    if block.runs:
        return block.shown is not None or "curl" not in block.text  # curl also exits with 0 when it is refused
    if test := re.fullmatch(r"tested: (tests/\S+)", block.mark):
        return name in page(test[1])
    return block.is_settings or block.mark.startswith("not run: ")


def test_every_block_is_run_or_marked():
    assert [block.where for name in PAGES for block in blocks(name) if not is_held(block, name)] == []


@processes
@pytest.mark.parametrize("name", [name for name in PAGES if runs_of(name)[0]])
def test_a_pages_examples_work_on_the_demo(demo, name):
    demo.run(*runs_of(name)[0])


@processes
@pytest.mark.parametrize("name", [name for name in PAGES if runs_of(name)[1]])
def test_a_pages_examples_work_with_its_settings(configured, name):
    configured.run(*runs_of(name)[1])


@processes
def test_an_example_that_fails_or_prints_something_else_is_named(demo):
    good = examples.Block("page:1", "", "sh", "echo one two\n", shown="one ...")
    with pytest.raises(AssertionError, match="page:2 printed"):
        demo.run(good, examples.Block("page:2", "", "sh", "echo one two\n", shown="two ..."))
    with pytest.raises(AssertionError, match="page:3 failed"):
        demo.run(good, examples.Block("page:3", "", "sh", "false\necho one\n"))


@processes
def test_getting_started_has_the_snippet_that_bowen_prints(demo):
    (snippet,) = [block.text for block in blocks("docs/getting-started.md") if "mcpServers" in block.text]
    assert snippet.replace(examples.ADDRESS, demo.server.url) in demo.server.log


@processes
def test_the_rest_examples_search(demo):
    posted, asked = documents(*demo.run(example("reference/rest", "$TOKEN")))

    assert posted["total_count"] == 3
    assert asked["results"]
    assert all(re.match(r"https://[^/]*\b(noaa|nasa)\.gov/", each["url"]) for each in asked["results"])


@processes
def test_the_mcp_example_searches(demo):
    reply = json.loads(*demo.run(example("reference/mcp", "tools/call")))
    assert reply["result"]["structuredContent"]["total_count"] == 5


@processes
def test_an_error_is_as_the_manual_shows(demo):
    shown = example("reference/rest", "invalid_request").text
    assert demo.server.http.post("/api/v1/search", json={}).json() == json.loads(shown)


@processes
def test_the_management_examples_add_keys_and_change_a_setting(demo):
    block = example("reference/rest", "keys-to-add.json")
    keys = json.loads(re.search(r"# keys-to-add.json: (.*)", block.text)[1])
    keys["keys"] = [SIMULATORS["tavily"]().new_key() for _ in keys["keys"]]
    (demo.install.folder / "keys-to-add.json").write_text(json.dumps(keys))

    added, settings = documents(*demo.run(block))

    assert (len(added["added"]), settings["cache"]["ttl"]) == (2, 600)


@processes
def test_the_batch_example_makes_each_search(demo):
    (printed,) = demo.run(example("concepts/searching", "/batch"))
    assert "spring tides (simulated" in printed and "neap tides (simulated" in printed


@processes
def test_the_extract_example_reads_its_page(demo):
    block = example("concepts/reading", "/api/v1/extract")
    block.text = block.text.replace("example.com", "sea.example")  # the demo reads only its own sites
    (read,) = json.loads(*demo.run(block))["results"]
    assert (read["url"], bool(read["content"])) == ("https://sea.example/tides", True)


@processes
def test_the_token_examples_leave_one_client_revoked_and_one_an_admin(demo):
    tokens = re.findall(r"(?m)^bw-\S+", *demo.run(example("reference/clients", "--revoke")))

    statuses = [demo.server.http.get("/api/v1/keys", headers=bearer(each)).status_code for each in tokens[::-1]]
    assert statuses == [200, 401, 401]


@processes
def test_the_export_example_saves_one_persons_searches(demo):
    for user in ("ada", "chen"):
        demo.server.http.post("/api/v1/search", json={"query": f"asked by {user}"}, headers={"x-bowen-user": user})

    demo.run(example("reference/audit", "/export"))

    (saved,) = [file.read_text("utf-8") for file in demo.install.folder.glob("bowen-searches-*.csv")]
    assert "asked by ada" in saved and "asked by chen" not in saved


@processes
def test_the_erase_example_deletes_one_persons_searches(demo):
    demo.server.http.post("/api/v1/search", json={"query": "erase"}, headers={"x-bowen-user": "ada@example.com"})
    assert ("ada@example.com",) in demo.install.audit("end_user")
    block = example("concepts/audit", "bowen erase")
    block.text = f"echo yes | {block.text}"

    demo.run(block)

    assert ("ada@example.com",) not in demo.install.audit("end_user")


@processes
def test_every_list_of_the_management_table_is_served(demo):
    table = page("docs/reference/rest.md").split("| Under `/api/v1/` |")[1].split("\n\n")[0]
    paths = re.findall(r"^\| `([^`{]+)`[^|]*\| (?:list|the same|`GET`)", table, re.MULTILINE)
    admin = bearer(demo.env["ADMIN"])

    assert len(paths) > 10
    assert [path for path in paths if demo.server.http.get(f"/api/v1/{path}", headers=admin).status_code != 200] == []


@pytest.mark.django_db
@pytest.mark.parametrize(
    "text",
    [
        "".join(block.text for block in blocks("docs/guides/let-a-company-in.md") if block.is_settings),
        *(
            block.text
            for name in ("guides/prove-the-audit", "reference/sinks", "reference/rankers")
            for block in blocks(f"docs/{name}.md")
            if block.is_settings
        ),
    ],
    ids=lambda text: text.partition(":")[0],
)
def test_a_yaml_example_is_imported_without_a_warning(text, tmp_path):
    if "ranker: local" in text:
        pytest.importorskip("onnxruntime", reason="It needs the extra `rerank`, which CI installs.")
    (secret := tmp_path / "secret").write_text("a-made-up-secret-for-tests")
    (file := tmp_path / "bowen.yaml").write_text(re.sub(r"/run/secrets/[\w-]+", str(secret), text), "utf-8")

    assert import_settings(read_yaml(file), serving=True) == []


def test_every_attribute_and_method_that_the_manual_gives_a_plug_in_exists():
    tables = page("docs/reference/plugins.md").split("| Attribute |")[1]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE))
    names = set(re.findall(r"`(?:async )?(\w+)", first_cells))

    assert len(names) > 15
    assert names - {*dir(plugin.Adapter), *plugin.Adapter.__annotations__} == set()

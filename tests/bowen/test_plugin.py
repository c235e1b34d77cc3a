import json
import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest

from bowen import plugin
from bowen.demo.simulators import SimReply
from providers import registry
from tests.proxies.admin_browser import log_in, options, submit
from tests.support.install import Install
from tests.support.services import eventually
from tests.support.wheel import ROOT, UV, build_wheel, make_environment

EXAMPLE = ROOT / "examples" / "plugin"


class Sound(plugin.Adapter):
    kind, label = "sound", "Sound"


class Usurper(plugin.Adapter):
    kind, label = "tavily", "Not Tavily"


class PresetUsurper(plugin.Adapter):
    kind, label = "kagi", "Not Kagi"


class Nameless(plugin.Adapter):
    label = "Nameless"


def test_a_broken_plug_in_is_skipped_with_a_warning(monkeypatch, caplog):
    targets = {name: f"{__name__}:{name}" for name in ("Usurper", "PresetUsurper", "Nameless", "Missing", "Sound")}
    targets |= {"Unimportable": "no_such_package:Adapter", "Stranger": "builtins:dict"}
    entries = [EntryPoint(name, target, "bowen.providers") for name, target in targets.items()]
    before = dict(registry.ADAPTERS)
    monkeypatch.setattr(registry, "entry_points", lambda group: entries)
    monkeypatch.setattr(registry, "ADAPTERS", dict(before))

    registry._add_plug_ins()

    assert isinstance(registry.ADAPTERS.pop("sound"), Sound) and before == registry.ADAPTERS
    assert [record.args[0] for record in caplog.records] == [name for name in targets if name != "Sound"]


def test_the_interface_needs_no_django():
    code = "import sys, bowen_handbook; sys.exit('django' in sys.modules)"
    subprocess.run([sys.executable, "-B", "-c", code], cwd=EXAMPLE, check=True)


def test_the_docs_show_the_example_as_it_is():
    page = (ROOT / "docs/reference/plugins.md").read_text("utf-8")
    assert (EXAMPLE / "bowen_handbook.py").read_text("utf-8") in page
    assert 'handbook = "bowen_handbook:Handbook"' in page


class HandbookApi:
    def __init__(self):
        self.requests = []

    async def respond(self, request):
        self.requests.append(request)
        if request.headers["x-token"] != "the-right-key":
            return SimReply(403, b'{"error": "unknown token"}')
        page = {"heading": "Leave", "link": "https://handbook.example/leave", "summary": "Ask.", "edited": "2 Mar 2026"}
        return SimReply(200, json.dumps({"pages": [page, {"heading": "a row with no link"}]}).encode())


@pytest.mark.installed
def test_the_example_is_installed_set_up_in_the_admin_and_searched(tmp_path):
    programs = make_environment(tmp_path / "env", build_wheel(tmp_path), EXAMPLE, pinned=True)
    with Install(tmp_path, program=str(programs / "bowen")) as install:
        api = HandbookApi()
        install.config["providers"]["handbook"] = {"base_url": f"{install.host.start(api)}/api"}
        install.add("brave")
        server = install.serve(HANDBOOK_API_KEY="an-old-key")
        http = server.http

        attempts = server.search("leave").json()["attempts"]
        assert [(each["provider"], each["outcome"]) for each in attempts] == [("handbook", "invalid"), ("brave", "ok")]

        log_in(http)
        assert "handbook" in options(http.get("/admin/bowen_providers/provider/add/"), "kind").values()
        assert "Company handbook" in http.get("/admin/bowen_providers/provider/add/").text
        page = http.get("/admin/bowen_providers/apikey/add/")
        submit(http, page, provider=options(page, "provider")["handbook"], keys="the-right-key")
        wanted = {"language": "en", "country": "DE", "cache": False}
        eventually(lambda: server.search("leave", **wanted).json()["provider"] == "handbook")

        reply = server.search("leave", **wanted).json()
        assert [(row["title"], row["published"]) for row in reply["results"]] == [("Leave", "2026-03-02")]
        assert reply["notes"] == ["Company handbook could not apply country."]
        assert (api.requests[-1].path, api.requests[-1].params) == (
            "/api/find",
            {"text": "leave", "limit": "5", "lang": "en"},
        )

        server.stop()
        subprocess.run([UV, "pip", "uninstall", "-q", "--python", programs / "python", "bowen-handbook"], check=True)
        server = install.serve()
        assert server.search("leave").json()["provider"] == "brave"
        log_in(server.http)
        assert "handbook" in server.http.get("/admin/bowen_providers/provider/").text
        assert install.sql("SELECT count(*) FROM bowen_providers_apikey") == [(3,)]

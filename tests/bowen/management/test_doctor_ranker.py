import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from balancer.core import extras
from balancer.models import RankingSettings
from balancer.ranking.local import files
from balancer.ranking.service import RankerConfig, Ranking
from tests.support.services import free_port


def about_ranking(printed):
    """The line about the ranker, and the next."""
    lines = printed.splitlines()
    [at] = [at for at, line in enumerate(lines) if line.split()[1:2] == ["ranking"]]
    return " ".join(lines[at : at + 2])


def choose(**fields):
    RankingSettings.objects.update_or_create(pk=1, defaults=fields)


def test_it_names_the_missing_extra(bowen, monkeypatch):
    assert about_ranking(bowen("doctor")).startswith("ok")
    choose(ranker="local")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)

    said = about_ranking(bowen("doctor"))

    assert said.startswith("warn") and "bowen[rerank]" in said


def test_it_calls_a_service_only_when_asked(bowen):
    choose(ranker="remote", url=f"http://127.0.0.1:{free_port()}/rerank")
    assert about_ranking(bowen("doctor")).startswith("ok")
    said = about_ranking(bowen("doctor", "--live"))
    assert said.startswith("warn") and "without the remote ranker" in said


@pytest.mark.model
def test_it_names_what_a_folder_lacks(bowen, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    choose(ranker="local", model=str(tmp_path))
    assert "folder lacks tokenizer.json, model.onnx or model.safetensors" in about_ranking(bowen("doctor"))


@pytest.fixture
async def hub():
    """A simulated hub on loopback, which has the real default cross-encoder as `clay/ranker`."""
    config = RankerConfig("local")
    assert await Ranking(config, None).ready(300) == ""
    folder = files.on_disk(files.names(config.model)[0])

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = folder / self.path.partition("/main/")[2]
            if not file.is_file():
                self.send_response(404)
                self.send_header("X-Error-Code", "EntryNotFound")
                return self.end_headers()
            self.send_response(200)
            self.send_header("X-Repo-Commit", "1" * 40)
            self.send_header("ETag", f'"{file.stem}"')
            self.send_header("Content-Length", str(file.stat().st_size))
            self.end_headers()
            return file

        def do_GET(self):
            with self.do_HEAD().open("rb") as file:
                shutil.copyfileobj(file, self.wfile)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.model
def test_it_explains_a_missing_model_and_downloads_it_with_progress_when_asked(hub, install, tmp_path):
    install.add("tavily")
    install.config["ranking"] = {"ranker": "local", "model": "clay/ranker"}
    install.write_config()
    install.env |= {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": hub}

    assert "clay/ranker is not downloaded yet" in about_ranking(install.run("doctor").stdout)

    done = install.run("doctor", "--live")
    assert "clay/ranker loads and scores" in about_ranking(done.stdout)
    assert "model.safetensors: 100% of 90.9MB" in done.stderr

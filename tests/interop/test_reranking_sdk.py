"""The `remote` ranker beside Cohere's SDK, on one simulated service: they must ask alike, and read the reply alike."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.ranking import KEY

pytestmark = pytest.mark.interop


class _Service(BaseHTTPRequestHandler):
    """Prefers the later of the texts, which the lexical ranker never does among equals."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.calls.append((self.path, self.headers["authorization"], self.headers["content-type"], body))
        count = len(body["documents"])
        rows = [{"index": at, "relevance_score": at / count} for at in reversed(range(count))][: body["top_n"]]
        reply = {"id": "1", "results": rows, "meta": {"api_version": {"version": "2"}}}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Service) as server:
        server.calls = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_bowen_asks_and_reads_as_coheres_sdk_does(python, install, service):
    url = f"http://127.0.0.1:{service.server_port}"
    install.add("brave")
    install.config["ranking"] = {"ranker": "remote", "model": "rerank-v3.5", "url": f"{url}/v2/rerank", "key": KEY}
    install.write_config()

    found = json.loads(install.run("search", "潮汐 tides", "--rerank", "--json").stdout)
    [ours] = service.calls
    texts = ours[-1]["documents"]
    asked = {"model": "rerank-v3.5", "query": "潮汐 tides", "documents": texts, "top_n": len(texts)}
    theirs = python("cohere").client("cohere_sdk.py", url=url, key=KEY, **asked)

    assert service.calls == [ours, ours]
    assert found["notes"] == [] and len(found["results"]) == 5
    for result, row in zip(found["results"], theirs["results"], strict=False):
        assert texts[row["index"]].startswith(result["title"])

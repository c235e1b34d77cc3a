"""Hostile sizes, against a server that has little memory to spare."""

import socket
import sys
import threading
import zlib
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
import pytest

from bowen.serving.sockets import allow_many_connections

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")

MEBIBYTE = bytes(2**20)
OTHER_TOKEN = "sk-the-token-of-another-client"


class Flood(BaseHTTPRequestHandler):
    """Sends 4 GiB, or as much as is taken: plain under /plain, and packed a thousandfold under /packed."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        packer = zlib.compressobj(wbits=31) if self.path.startswith("/packed") else None
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        if packer:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        with suppress(OSError):
            if packer:
                self.wfile.write(packer.compress(MEBIBYTE) + packer.flush(zlib.Z_FULL_FLUSH))
            block = packer.compress(MEBIBYTE) + packer.flush(zlib.Z_FULL_FLUSH) if packer else MEBIBYTE
            for _ in range(16):
                self.wfile.write(block * 256) if packer else [self.wfile.write(block) for _ in range(256)]

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def flood():
    with ThreadingHTTPServer(("127.0.0.1", 0), Flood) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def cap_memory(server, spare_mebibytes):
    process = psutil.Process(server.process.pid)
    limit = process.memory_info().data + spare_mebibytes * 2**20
    process.rlimit(psutil.RLIMIT_DATA, (limit, limit))


def test_each_limit_refuses_by_name_and_the_server_goes_on(install, flood):
    install.add("tavily")
    for name in ("plain", "packed"):
        install.add("tavily", name=name, base_url=f"{flood}/{name}", timeout=60)
    server = install.serve(BOWEN_FETCH_ALLOW="127.0.0.0/8")
    cap_memory(server, 300)

    def refusal(path, **options):
        reply = server.http.post(path, **options)
        assert reply.status_code != 500
        return reply.text

    for name in ("plain", "packed"):
        assert "8 MiB" in server.search("tides", providers=[name], fallback=False, timeout=60).text
        assert "20 MiB" in refusal(
            "/api/v1/extract", json={"urls": [f"{flood}/{name}"], "providers": ["direct"], "fallback": False}
        )
    for path in ("/api/v1/search", "/mcp", "/admin/login/"):
        assert "1 MiB" in refusal(path, content=MEBIBYTE * 2)
    assert "nested too deeply" in refusal("/api/v1/search", content=b"[" * 2**20)
    assert "-32700" in refusal("/mcp", content=b"[" * 2**20)
    assert "2000 characters" in server.search("x" * 2001).text
    assert "300 items" in server.search("x", include_domains=["a.example"] * 50_000).text
    assert "20" in refusal("/api/v1/extract", json={"urls": [f"{flood}/{number}" for number in range(21)]})
    assert "100" in refusal("/api/v1/crawl", json={"url": flood, "limit": 101})

    assert server.search("tides").status_code == 200
    assert "MemoryError" not in server.log


def test_past_its_share_of_streams_a_client_is_refused_and_others_are_served(install):
    install.add("tavily")
    server = install.serve(BOWEN_REDIS_URL="", BOWEN_TOKEN=OTHER_TOKEN)
    cap_memory(server, 500)
    allow_many_connections()
    with ExitStack() as stack:
        for _ in range(35):
            batch = [
                stack.enter_context(socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), 60))
                for _ in range(125)
            ]
            for stream in batch:
                stream.sendall(b"GET /sse HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert all(stream.recv(12) == b"HTTP/1.1 200" for stream in batch)

        refused = server.http.get("/sse")

        assert (refused.status_code, refused.headers["retry-after"]) == (429, "5")
        assert "4,375 streams" in refused.text
        with server.http.stream("GET", "/sse", headers={"x-api-key": OTHER_TOKEN}) as other:
            assert other.status_code == 200
        assert server.search("tides").status_code == 200

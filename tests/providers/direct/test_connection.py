"""Replies as sites send them, byte for byte."""

import asyncio
import socket
import struct

import pytest

from pagetext.pages import PageError
from providers.direct.capacity import MemoryReservation
from providers.direct.connection import MAX_HEAD_BYTES
from providers.direct.fetch import fetch
from tests.providers.direct.site import Site
from tests.proxies.certificates import PrivateCa

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\nKi\r\n3\r\nlns\r\n"


@pytest.fixture
def answered_with(site):
    async def body_of(reply, *, stays_open=False, resets=False):
        ended = asyncio.Event()

        async def serve(reader, writer):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(reply)
            if stays_open:
                await reader.read()
            if resets:
                writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            writer.close()
            ended.set()

        async with await asyncio.start_server(serve, "127.0.0.1") as server:
            try:
                return (await fetch(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")).body
            finally:
                await ended.wait()

    return body_of


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(OK + b"Content-Length: 5\r\n\r\nKilns", id="with its length"),
        pytest.param(CHUNKED + b"0\r\nChecksum: 1\r\n\r\n", id="in chunks"),
        pytest.param(b"HTTP/1.1 103 Early Hints\r\n\r\n" + CHUNKED + b"0\r\n\r\n", id="after hints"),
    ],
)
async def test_a_whole_reply_is_read_and_its_connection_is_closed(answered_with, reply):
    assert await answered_with(reply, stays_open=True) == b"Kilns"


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(b"", id="nothing"),
        pytest.param(b"HTTP/1.1 103 Early Hints\r\n\r\n", id="only hints"),
        pytest.param(b"HTTP/1.1 101 Switching Protocols\r\n\r\n", id="another protocol"),
        pytest.param(b"Kilns\r\n\r\n", id="not HTTP"),
        pytest.param(OK + b"Content-Length: 9\r\n\r\nKilns", id="short of its length"),
        pytest.param(CHUNKED, id="without its last chunk"),
        pytest.param(OK + b"A: " + b"a" * 2 * MAX_HEAD_BYTES + b"\r\n\r\nKilns", id="a huge header"),
    ],
)
async def test_a_broken_reply_fails_the_page(answered_with, reply):
    with pytest.raises(PageError, match="the connection failed"):
        await answered_with(reply)


async def test_a_reset_after_a_whole_reply_loses_nothing(answered_with, monkeypatch):
    monkeypatch.setattr(MemoryReservation, "take_turn", lambda _: asyncio.sleep(0.01))  # as on a busy node
    monkeypatch.setattr("providers.direct.connection.PIECE_BYTES", 50)
    assert await answered_with(CHUNKED + b"0\r\n\r\n", resets=True) == b"Kilns"


async def test_a_reset_is_not_the_end_of_a_reply_that_has_no_length(answered_with):
    with pytest.raises(PageError, match="the connection failed"):
        await answered_with(OK + b"\r\nKil", resets=True)


@pytest.mark.parametrize("headers", [{}, {"content_length": "3000000"}], ids=["to the close", "with its length"])
def test_a_large_page_over_tls_arrives_whole_on_the_servers_loop(site, tmp_path, monkeypatch, headers):
    uvloop, ca = pytest.importorskip("uvloop"), PrivateCa(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(ca.ca_file))
    monkeypatch.setattr("providers.direct.guard.look_up", lambda *_: asyncio.sleep(0, ["127.0.0.1"]))
    with Site(tls=ca.server_context()) as secure, asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        secure.add("/", b"Kilns." * 500_000, **headers)
        assert len(runner.run(fetch(f"https://localhost:{secure.port}/")).body) == 3_000_000

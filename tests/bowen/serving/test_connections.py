"""Callers that send or read slowly, against a real server."""

import asyncio
import json
import socket
import sys
import tracemalloc
from contextlib import suppress
from unittest.mock import Mock

import httpx
import psutil
import pytest

from bowen.serving.connections import Connections
from tests.support.replies import ROUTING, in_an_envelope, tool_call
from tests.support.services import eventually

SEARCH = b"POST /api/v1/search HTTP/1.1\r\nHost: localhost\r\n"
QUERY = b'{"query": "tides"}'


def connect(server, first_bytes=b""):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), 60)
    connection.sendall(first_bytes)
    return connection


def trickle_until_answered(connection):
    connection.settimeout(0.1)
    for _ in range(600):
        with suppress(TimeoutError):
            return connection.recv(4096)
        with suppress(OSError):
            connection.sendall(b"x")
    return b"never cut"


def test_slow_requests_are_cut_or_refused_and_a_slow_search_is_not(install):
    install.add("tavily", latency=1.5)
    install.config["server"] = {"read_timeout": "1s"}
    install.write_config()
    server = install.serve()

    for start in (SEARCH + b"X-Slow: ", SEARCH + b"Content-Length: 1000000\r\n\r\n"):
        with connect(server, start) as connection:
            assert trickle_until_answered(connection).startswith(b"HTTP/1.1 408")
    with connect(server, SEARCH + b"X-Forwarded-For: 192.0.2.1\r\nContent-Length: 1000000\r\n\r\n") as connection:
        assert connection.recv(12) == b"HTTP/1.1 401"
    assert server.search("tides").status_code == 200

    # A reply that leaves before its request's small body has arrived does not cost the connection.
    with connect(server, b"POST /ready HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n") as connection:
        replies = connection.recv(4096)
        chunked = b"Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(QUERY), QUERY)
        connection.sendall(b"{}" + SEARCH + chunked)
        replies += b"".join(iter(lambda: connection.recv(65536), b""))
    assert [reply[:3] for reply in replies.split(b"HTTP/1.1 ")[1:]] == [b"405", b"200"]

    with connect(server, SEARCH + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n") as connection:
        assert connection.recv(4096) == b"HTTP/1.1 100 Continue\r\n\r\n"

    # A body that is cut short is not searched for, even if what came is whole JSON.
    connect(server, SEARCH + b"Content-Length: 99\r\n\r\n" + QUERY).close()
    assert server.http.post("/api/v1/search", content=QUERY.ljust(2**20)).status_code == 200
    assert (len(install.audit()), "Traceback" in server.log) == (3, False)


def test_a_caller_who_hangs_up_cancels_the_search(install):
    tavily = install.add("tavily", latency=8)
    server = install.serve()
    mcp = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\n" + b"".join(f"{k}: {v}\r\n".encode() for k, v in ROUTING.items())
    call = json.dumps(in_an_envelope(tool_call({"query": "waves"}))).encode()

    for number, (head, body) in enumerate([(SEARCH, QUERY), (mcp, call)], 1):
        with connect(server, head + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)):
            eventually(lambda number=number: tavily.call_count == number)
        eventually(lambda number=number: len(install.audit()) == number)

    assert install.audit("door, outcome") == [("rest", "cancelled"), ("mcp", "cancelled")]


@pytest.mark.skipif(sys.platform != "linux", reason="it sets another process's limit")
def test_without_file_descriptors_a_search_gets_503_and_no_provider_is_blamed(install):
    install.add("tavily", keys=2)
    server = install.serve()
    server.http.get("/status")  # opens the connection that the searches use
    process = psutil.Process(server.process.pid)
    limits = process.rlimit(psutil.RLIMIT_NOFILE)
    process.rlimit(psutil.RLIMIT_NOFILE, (3, limits[1]))

    replies = [server.search(f"tides {number}") for number in range(12)]
    process.rlimit(psutil.RLIMIT_NOFILE, limits)

    assert {(each.status_code, each.headers["retry-after"]) for each in replies} == {(503, "2")}
    assert "file descriptors" in replies[0].text
    assert [fault["kind"] for fault in server.http.get("/status").json()["faults"]] == ["out_of_files"]
    assert [attempt["outcome"] for attempt in server.search("tides").json()["attempts"]] == ["ok"]
    eventually(lambda: server.log.count("run out of file descriptors") == 1)


def test_at_the_limit_the_connection_that_has_been_idle_longest_is_closed():
    connections, (busy, idle, newer, newest) = Connections(max_open=3), [Mock() for _ in range(4)]
    for each in (busy, idle, newer):
        connections.add(each)
    connections.has_request(busy)
    connections.add(newest)

    assert [each.transport.abortConnection.called for each in (busy, idle, newer, newest)] == [0, 1, 0, 0]


async def test_only_a_connection_that_still_awaits_its_request_times_out():
    connections, (answered, idle) = Connections(10, read_timeout=0.01), [Mock(), Mock()]
    timed_out = asyncio.Event()
    idle.timeoutConnection = timed_out.set
    for each in (answered, idle):
        connections.add(each)
    connections.has_request(answered)

    await asyncio.wait_for(timed_out.wait(), 60)

    answered.timeoutConnection.assert_not_called()


async def test_timing_one_connection_out_does_not_copy_the_list_of_all():
    connections, first, timed_out = Connections(20_000, read_timeout=0.001), Mock(), asyncio.Event()
    first.timeoutConnection = timed_out.set
    connections.add(first)
    connections.read_timeout = 3600
    for _ in range(16_000):
        connections.add(object())

    tracemalloc.start()
    try:
        await asyncio.wait_for(timed_out.wait(), 60)
        _now, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert peak < 500_000  # a copy takes about a megabyte


def test_at_the_limit_of_unsent_bytes_the_reader_that_stalled_first_is_closed():
    connections, readers = Connections(10, max_unsent_bytes=100), [Mock() for _ in range(4)]
    for each in readers:
        connections.add(each)
        connections.has_buffered(each, 40)
        if each is readers[0]:
            connections.has_sent_all(each)

    assert [each.transport.abortConnection.called for each in readers] == [0, 1, 0, 0]

import platform
import subprocess
import sys

import pytest

# A block that is kept stands above the freed ones, so that the heap cannot simply shrink.
SCRIPT = """
import psutil
from bowen.serving.memory import return_large_blocks

return_large_blocks()
size, memory = 5_000_000, psutil.Process().memory_info
bytes(2 * size)
before = memory().rss
*bodies, kept = [b"a" * size for _ in range(12)]
del bodies
print((memory().rss - before) // size)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the setting is glibc's")
def test_freed_bodies_go_back_to_the_system():
    assert int(subprocess.check_output([sys.executable, "-c", SCRIPT])) < 3


# Each open request holds a hundred objects, as a search does.
COLLECTIONS = """
import asyncio, gc, sys
from bowen.serving.memory import collect_garbage_less_often

async def main(open_requests):
    pacing = asyncio.create_task(collect_garbage_less_often(lambda: open_requests))
    await asyncio.sleep(0)
    before = gc.get_stats()
    held = [[] for _ in range(500 * 100)]
    print(gc.get_stats() != before)

asyncio.run(main(int(sys.argv[1])))
"""


@pytest.mark.parametrize(("open_requests", "collects"), [(0, "True"), (500, "False")])
def test_only_objects_beyond_those_of_open_requests_set_off_a_collection(open_requests, collects):
    printed = subprocess.check_output([sys.executable, "-c", COLLECTIONS, str(open_requests)], text=True)
    assert printed.strip() == collects


ANSWERED = """
import asyncio
from bowen.serving.sockets import listen
from mcpapi.asgi import read_body, respond

async def app(scope, receive, send):
    await read_body(receive)
    await respond(send, 200, b"done", "text/plain")

async def main():
    from bowen.serving.daphne import HttpServer

    listener = listen("127.0.0.1", 0, "--port")
    server = HttpServer(app, listener, 5, 5)
    reader, writer = await asyncio.open_connection(*listener.getsockname())
    writer.write(b"GET / HTTP/1.1\\r\\nHost: localhost\\r\\n\\r\\n")
    await reader.readuntil(b"done")
    print(len(server.connections))

asyncio.run(main())
"""


def test_an_answered_request_is_not_kept():
    assert subprocess.check_output([sys.executable, "-c", ANSWERED], text=True).strip() == "0"

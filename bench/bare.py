"""The floor: daphne, on the same event loop as Bowen, returning a ready reply."""

import asyncio
import sys

import uvloop

from mcpapi.asgi import Receive, Scope, Send


def main(port: str, reply: bytes) -> None:
    asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())
    from daphne.server import Server  # takes its loop from the policy

    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(reply))]

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": reply})

    Server(application, [f"tcp:port={port}:interface=127.0.0.1"], verbosity=0).run()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2].encode())

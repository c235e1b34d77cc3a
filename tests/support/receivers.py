"""Loopback servers that take what sinks send."""

import json
import math
import socketserver
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer


class Receiver:
    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class HttpReceiver(Receiver):
    def __init__(self):
        self.requests, self.status, receiver = [], 200, self
        self.most_bytes = math.inf

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status = 413 if len(body) > receiver.most_bytes else receiver.status
                if status == 200:
                    receiver.requests.append((self.path, self.headers, body))
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    @property
    def events(self):
        return [json.loads(line) for _, _, body in self.requests for line in body.decode().splitlines()]


class SyslogReceiver(Receiver):
    def __init__(self, tls=None):
        self.messages, self.reads, receiver = [], True, self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with (
                    suppress(OSError),
                    tls.wrap_socket(self.request, server_side=True) if tls else self.request as peer,
                ):
                    if not receiver.reads:
                        peer.recv(1)  # and close, with the rest unread
                        return
                    with peer.makefile("rb") as stream:
                        rest = stream.read()
                    while tls and rest:
                        length, _, rest = rest.partition(b" ")
                        receiver.messages.append(rest[: int(length)].decode())
                        rest = rest[int(length) :]
                    receiver.messages += rest.decode().splitlines()

        self._server = socketserver.TCPServer(("127.0.0.1", 0), Handler)
        self.url = f"{'tls' if tls else 'tcp'}://127.0.0.1:{self._server.server_address[1]}"

    @property
    def events(self):
        return [json.loads(message.split(" ", 7)[7]) for message in self.messages]

"""A loopback server that takes Apprise's JSON alerts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class Webhook:
    def __enter__(self):
        self.messages, self.status, hook = [], 200, self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                hook.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(hook.status)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"json://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

"""Three linked pages on loopback, for Bowen's own reader."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGES = {"/": "Tides", "/spring": "Spring tides", "/neap": "Neap tides"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if not (title := PAGES.get(self.path)):
            return self.send_error(404)
        links = "".join(f'<a href="{path}">{name}</a> ' for path, name in PAGES.items())
        text = f"{title} are what this simulated page is about. " * 12
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        return self.wfile.write(f"<html><title>{title}</title><body><p>{text}</p>{links}</body></html>".encode())

    def log_message(self, *_):
        pass


@contextmanager
def small_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()

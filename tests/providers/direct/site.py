"""A web site on loopback, which counts the connections made to it."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network

import pytest

from providers.reading import Reading
from providers.registry import ADAPTERS
from providers.values import Endpoint

FILLER = "The workshop keeps its wheels, shelves and buckets in good order all year round."


def article(title, *paragraphs, links=()):
    body = "".join(f"<p>{text}</p>" for text in paragraphs or [f"{title} is the subject here. {FILLER}"] * 4)
    menu = "".join(f'<a href="{link}">{link}</a>' for link in links)
    return f"<html><head><title>{title}</title></head><body><nav>{menu}</nav><article><h1>{title}</h1>{body}</article>"


async def read(operation, *urls, pace=0, seconds=30, **fields):
    reading = Reading(operation, urls, seconds=seconds, **fields)
    return await ADAPTERS["direct"].read(reading, Endpoint("", options={"pace": pace}), None)


class Site(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, address="127.0.0.1", tls=None):
        super().__init__((address, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{address}:{self.port}"
        self.pages, self.requests, self.connections = {}, [], 0
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def get_request(self):
        self.connections += 1
        return super().get_request()

    def add(self, path, body="", status=200, **headers):
        """A body of None drips for ever."""
        headers = {"content_type": "text/html; charset=utf-8"} | headers
        self.pages[path] = status, headers, body.encode() if isinstance(body, str) else body
        return self.url + path

    @property
    def paths(self):
        return [path for path, _, _ in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append((self.path, self.headers, time.monotonic()))
        status, headers, body = site.pages.get(self.path, (404, {}, b""))
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            while body is None and not site.closing.wait(0.05):
                self.wfile.write(b" ")
            self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def site(settings):
    settings.BOWEN_FETCH_ALLOW = [ip_network("127.0.0.1/32")]
    with Site() as site:
        yield site

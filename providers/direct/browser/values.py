"""What passes between the web process and the worker that drives Chromium."""

from typing import NamedTuple

from pagetext.pages import NeedsAnotherReaderError


class BrowserUnavailableError(NeedsAnotherReaderError):
    """No page can be rendered until the operator acts."""


class Launch(NamedTuple):
    program: str
    sandbox: bool
    folder: str  # for Chromium's own settings and font cache; no page's data goes there


class Visit(NamedTuple):
    url: str
    proxy_port: int
    user_agent: str
    deadline: float  # a time.time() value
    seconds: float  # at most, from when the browser is ready
    memory_bytes: int


class Rendered(NamedTuple):
    url: str  # the last that the page went to
    html: bytes = b""  # empty if that one could not be loaded
    status: int = 200
    settled: bool = True  # False if it was still changing at the deadline

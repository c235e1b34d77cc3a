"""The two framings of MCP on stdio: one message per line, or a Content-Length header before each."""

import codecs
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

MAX_FRAME_BYTES = 1024 * 1024

_HEADER = re.compile(rb"(content-[a-z]+)\s*:(.*)", re.IGNORECASE | re.DOTALL)
_TOO_LARGE = "The frame is over the limit of 1 MiB."


class Frame(NamedTuple):
    body: bytes
    counted: bool  # it came with Content-Length
    fault: str = ""


def read_frames(stream: IO[bytes]) -> Iterator[Frame]:
    """Yields each frame, and blocks meanwhile. One that is too large is reported at once, and skipped unread."""
    length: bytes | None = None
    while line := stream.readline(MAX_FRAME_BYTES + 2):
        text = line.removeprefix(codecs.BOM_UTF8).strip()
        if len(line.rstrip(b"\r\n")) > MAX_FRAME_BYTES:
            yield Frame(b"", counted=False, fault=_TOO_LARGE)
            while line and not line.endswith(b"\n"):
                line = stream.readline(MAX_FRAME_BYTES)
        elif header := _HEADER.fullmatch(text):
            if header[1].lower() == b"content-length":
                length = header[2].strip()
        elif length is not None and not text:
            yield from _counted(stream, length)
            length = None
        elif text and (length is None or text.startswith((b"{", b"["))):
            yield Frame(text, counted=length is not None)
            length = None


def _counted(stream: IO[bytes], length: bytes) -> Iterator[Frame]:
    if not length.isdigit() or len(length) > 18:
        yield Frame(b"", counted=True, fault="Content-Length is not a number of bytes.")
    elif (left := int(length)) <= MAX_FRAME_BYTES:
        yield Frame(stream.read(left), counted=True)
    else:
        yield Frame(b"", counted=True, fault=_TOO_LARGE)
        while left and (skipped := stream.read(min(left, MAX_FRAME_BYTES))):
            left -= len(skipped)


def framed(body: bytes, *, counted: bool) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body) if counted else body + b"\n"

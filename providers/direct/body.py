"""Reads a page's body, no faster than there is room to hold it."""

import zlib

import httpx

from providers.direct.capacity import Reservation
from providers.direct.values import PageError, is_pdf

MAX_PAGE_BYTES = 5 * 1024 * 1024
MAX_PDF_BYTES = 32 * 1024 * 1024

_STEP_BYTES = 64 * 1024


async def read_page_body(response: httpx.Response, media_type: str, room: Reservation) -> bytes:
    """Raises PageError. A PDF is known by its first bytes, whatever the server calls it."""
    encoding = response.headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise PageError("the page has a content encoding that was not asked for")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16) if "gzip" in encoding else None
    announced = int(response.headers.get("content-length", 0))
    exact = 0 if unpacker or "transfer-encoding" in response.headers else announced
    _check_size(announced, pdf=media_type.endswith(("pdf", "octet-stream")))
    assert isinstance(response.stream, httpx.AsyncByteStream)
    pieces: list[bytes] = []
    size = received = 0
    async for chunk in response.stream:
        received += len(chunk)
        while piece := (unpacker.decompress(chunk, _STEP_BYTES) if unpacker else chunk):
            chunk = unpacker.unconsumed_tail if unpacker else b""
            if pieces and len(pieces[-1]) < _STEP_BYTES:  # a site that drips must not cost an object for each byte
                pieces[-1] += piece
            else:
                pieces.append(piece)
            size += len(piece)
            limit = _check_size(size, pdf=is_pdf(pieces[0]))
            await room.grow(max(size, min(exact, limit)), min(exact or limit, limit))
        _check_size(received, pdf=bool(pieces) and is_pdf(pieces[0]))
        await room.take_turn()
    room.settle(size)
    return b"".join(pieces)


def _check_size(size: int, *, pdf: bool) -> int:
    limit = MAX_PDF_BYTES if pdf else MAX_PAGE_BYTES
    if size > limit:
        raise PageError(f"the {'PDF' if pdf else 'page'} is over the limit of {limit >> 20} MiB")
    return limit

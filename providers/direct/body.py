"""Reads a page's body, pausing until memory is reserved for it."""

import httpx

from pagetext.pages import PageError, is_pdf
from providers.direct.capacity import MemoryReservation
from providers.http.body import PIECE_BYTES, decoded

MAX_PAGE_BYTES = 20 * 1024 * 1024
MAX_PDF_BYTES = 32 * 1024 * 1024


async def read_page_body(response: httpx.Response, media_type: str, room: MemoryReservation) -> bytes:
    """Reads and decompresses the body. Raises PageError if it is too large, and BodyError for an unknown encoding.

    A PDF, which has a higher size limit, is recognised by its first bytes.
    """
    encoding = response.headers.get("content-encoding", "")
    announced = int(response.headers.get("content-length", 0))
    exact = 0 if "gzip" in encoding.lower() or "transfer-encoding" in response.headers else announced
    _check_size(announced, pdf=media_type.endswith(("pdf", "octet-stream")))
    assert isinstance(response.stream, httpx.AsyncByteStream)
    pieces: list[bytes] = []
    size = 0
    async for piece, received in decoded(encoding, response.stream):
        # Merge small pieces, so that a site sending byte by byte does not cost an object for each.
        if pieces and len(pieces[-1]) < PIECE_BYTES:
            pieces[-1] += piece
        else:
            pieces.append(piece)
        size += len(piece)
        limit = _check_size(max(size, received), pdf=is_pdf(pieces[0]))
        await room.grow(max(size, min(exact, limit)), min(exact or limit, limit))
        await room.take_turn()
    room.settle(size)
    return b"".join(pieces)


async def read_start(response: httpx.Response, size: int, room: MemoryReservation) -> bytes:
    """The first `size` bytes of a body of any length."""
    assert isinstance(response.stream, httpx.AsyncByteStream)
    body = bytearray()
    async for piece, received in decoded(response.headers.get("content-encoding", ""), response.stream):
        body += piece[: size - len(body)]
        await room.grow(len(body), size)
        await room.take_turn()
        if len(body) == size or received > 2 * size:
            break
    return bytes(body)


def _check_size(size: int, *, pdf: bool) -> int:
    limit = MAX_PDF_BYTES if pdf else MAX_PAGE_BYTES
    if size > limit:
        raise PageError(f"the {'PDF' if pdf else 'page'} is over the limit of {limit >> 20} MiB")
    return limit

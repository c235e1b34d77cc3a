"""Reads a page's body, pausing until memory is reserved for it."""

from io import BytesIO

import httpx

from pagetext.formats.signatures import SIGNATURE_BYTES, is_pdf, may_be_office
from pagetext.pages import PageError
from providers.direct.capacity import MemoryReservation
from providers.http.body import decoded

MAX_PAGE_BYTES = 20 * 1024 * 1024
MAX_DOCUMENT_BYTES = 32 * 1024 * 1024

# Endings of media types that may be text. Servers use the last three for any file whose type they do not know.
_TEXT = ("json", "xml", "yaml", "javascript", "pdf", "octet-stream", "download", "binary")


async def read_page_body(
    response: httpx.Response, media_type: str, room: MemoryReservation, *, any_type: bool = False
) -> bytes:
    """Reads and decompresses the body. Raises PageError if it is too large, and BodyError for an unknown encoding.

    A PDF or an office document has a higher limit, and is known by its first bytes, whatever its type. Any other
    body needs the type of a text, unless `any_type` is set.
    """
    encoding = response.headers.get("content-encoding", "")
    announced = int(response.headers.get("content-length", 0))
    exact = 0 if "gzip" in encoding.lower() or "transfer-encoding" in response.headers else announced
    may_be_text = any_type or not media_type or media_type.startswith("text/") or media_type.endswith(_TEXT)
    not_text = f"the page is not text but {media_type[:60]}"
    if announced > MAX_DOCUMENT_BYTES and not (may_be_text or media_type.startswith("application/")):
        raise PageError(not_text)
    _check_size(announced, _kind_by_type(media_type))
    assert isinstance(response.stream, httpx.AsyncByteStream)
    start, kind = b"", "page"
    with BytesIO() as body:  # closing frees it at once, even if an error's traceback keeps this frame
        async for piece, received in decoded(encoding, response.stream):
            body.write(piece)
            size = body.tell()
            if len(start) < SIGNATURE_BYTES:
                start += piece[:SIGNATURE_BYTES]
                kind = _kind_by_bytes(start)
            if kind == "page" and size >= SIGNATURE_BYTES and not may_be_text:
                break
            limit = _check_size(max(size, received, exact if size >= SIGNATURE_BYTES else 0), kind)
            await room.grow(max(size, min(exact, limit)), min(exact or limit, limit))
            await room.take_turn()
        if kind == "page" and not may_be_text:
            raise PageError(not_text)
        room.settle(body.tell())
        return body.getvalue()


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


def _kind_by_type(media_type: str) -> str:
    if media_type.endswith("pdf"):
        return "PDF"
    return "page" if media_type.endswith(("html", "xml", "json")) else "document"


def _kind_by_bytes(start: bytes) -> str:
    if is_pdf(start):
        return "PDF"
    return "document" if may_be_office(start) else "page"


def _check_size(size: int, kind: str) -> int:
    limit = MAX_PAGE_BYTES if kind == "page" else MAX_DOCUMENT_BYTES
    if size > limit:
        raise PageError(f"the {kind} is over the limit of {limit >> 20} MiB")
    return limit

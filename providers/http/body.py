"""What calls to providers and fetches of pages share: the TLS context, and unpacking a body."""

import ssl
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from functools import cache

import httpx

PIECE_BYTES = 64 * 1024  # the most that is unpacked at once
_MAX_GZIP_MEMBERS = 1000
TLS_FAILED = "TLS failed; for a private CA, set SSL_CERT_FILE"


class BodyError(Exception):
    """A body that cannot be read. Its message completes a sentence that starts with "the reply" or "the page"."""


@cache
def tls_context(ca_file: str | None) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=ca_file) if ca_file else httpx.create_ssl_context()


def involves_tls(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error is not None


async def decoded(encoding: str, chunks: AsyncIterable[bytes]) -> AsyncIterator[tuple[bytes, int]]:
    """Yields a body piece by piece, each with the count of bytes received, so that the caller can stop at a limit.

    The HTTP libraries' own decompression is not used: it unpacks each chunk whole, however large it grows.
    """
    if encoding.lower() not in ("", "identity", "gzip", "x-gzip"):
        raise BodyError("has a content encoding that was not asked for")
    unpacker = _GzipUnpacker() if "gzip" in encoding.lower() else None
    received = 0
    async for chunk in chunks:
        received += len(chunk)
        for piece in unpacker.pieces(chunk) if unpacker else [chunk]:
            yield piece, received
    if unpacker and received and not unpacker.is_whole:
        raise BodyError("was cut short")


class _GzipUnpacker:
    """Unpacks gzip data, which may be several members in a row. Padding after the last is ignored."""

    def __init__(self) -> None:
        self._member, self._members = zlib.decompressobj(zlib.MAX_WBITS | 16), 1

    @property
    def is_whole(self) -> bool:
        return self._member.eof

    def pieces(self, data: bytes) -> Iterator[bytes]:
        while True:
            if self._member.eof:
                if not data.startswith(b"\x1f"):
                    yield b""  # so that the caller counts the padding
                    return
                self._member, self._members = zlib.decompressobj(zlib.MAX_WBITS | 16), self._members + 1
                if self._members > _MAX_GZIP_MEMBERS:
                    raise BodyError(f"has over {_MAX_GZIP_MEMBERS:,} gzip members")
            piece = self._member.decompress(data, PIECE_BYTES)
            yield piece
            data = self._member.unused_data if self._member.eof else self._member.unconsumed_tail
            if not data and len(piece) < PIECE_BYTES:
                return

"""What calls to providers and fetches of pages share: the TLS context, and unpacking a body."""

import ssl
import zlib
from collections.abc import AsyncIterable, AsyncIterator
from functools import cache

import httpx

PIECE_BYTES = 64 * 1024  # the most that is unpacked at once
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
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16) if "gzip" in encoding.lower() else None
    received = 0
    async for chunk in chunks:
        received += len(chunk)
        yield (unpacker.decompress(chunk, PIECE_BYTES) if unpacker else chunk), received
        while unpacker and not unpacker.eof and (piece := unpacker.decompress(unpacker.unconsumed_tail, PIECE_BYTES)):
            yield piece, received

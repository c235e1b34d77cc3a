"""What calls to providers and fetches of pages share: the TLS context, and reading a body up to a limit."""

import ssl
import zlib
from collections.abc import AsyncIterable, Iterable
from functools import cache

import httpx

from providers.exchange import Reply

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


async def read_reply(
    status: int, raw_headers: Iterable[tuple[bytes, bytes]], chunks: AsyncIterable[bytes], limit: int
) -> Reply:
    """Reads and decompresses a reply. Raises BodyError if it exceeds `limit` bytes or has an unsupported encoding.

    The HTTP libraries' own decompression is not used: it unpacks each chunk whole, however large it grows.
    """
    headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in raw_headers}
    encoding = headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise BodyError("has a content encoding that was not asked for")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16) if "gzip" in encoding else None
    body, received = bytearray(), 0
    async for chunk in chunks:
        received += len(chunk)
        body += unpacker.decompress(chunk, limit + 1 - len(body)) if unpacker else chunk
        check_size(max(len(body), received), limit)
    return Reply(status, bytes(body), headers)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise BodyError(f"is over the limit of {limit >> 20} MiB")

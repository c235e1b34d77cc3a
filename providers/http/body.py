"""What calls to providers and fetches of pages share: whom TLS trusts, and reading a body up to a limit."""

import ssl
import zlib
from functools import cache

import httpx

TLS_FAILED = "TLS failed; for a private CA, set SSL_CERT_FILE"


class BodyError(Exception):
    """A body that cannot be read. Its message continues "the reply" or "the page"."""


@cache
def tls_context(ca_file: str | None) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=ca_file) if ca_file else httpx.create_ssl_context()


def involves_tls(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error is not None


async def read_body(response: httpx.Response, encoding: str, limit: int) -> bytes:
    """Unpacks the body itself: httpx would unpack each chunk whole, however large it grows."""
    encoding = encoding.lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise BodyError("has a content encoding that was not asked for")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16) if "gzip" in encoding else None
    assert isinstance(response.stream, httpx.AsyncByteStream)
    body, received = bytearray(), 0
    async for chunk in response.stream:
        received += len(chunk)
        body += unpacker.decompress(chunk, limit + 1 - len(body)) if unpacker else chunk
        check_size(max(len(body), received), limit)
    return bytes(body)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise BodyError(f"is over the limit of {limit >> 20} MiB")

"""Makes tiny thumbnails as `data:` URLs, so that showing them needs no network request."""

import struct
import zlib
from base64 import b64encode

_WIDTH, _HEIGHT = 48, 32


def thumbnail(seed: int) -> str:
    """A `data:` URL of a PNG in two bands, like sky and ground, whose colours come from the seed."""
    sky, ground = (zlib.crc32(f"{band} {seed}".encode()).to_bytes(4)[:3] for band in ("sky", "ground"))
    horizon = _HEIGHT // 3 + seed % (_HEIGHT // 2)
    rows = b"".join(b"\0" + (sky if row < horizon else ground) * _WIDTH for row in range(_HEIGHT))
    header = struct.pack(">IIBBBBB", _WIDTH, _HEIGHT, 8, 2, 0, 0, 0)  # 8-bit RGB
    chunks = _chunk(b"IHDR" + header) + _chunk(b"IDAT" + zlib.compress(rows)) + _chunk(b"IEND")
    return "data:image/png;base64," + b64encode(b"\x89PNG\r\n\x1a\n" + chunks).decode()


def _chunk(named: bytes) -> bytes:
    return (len(named) - 4).to_bytes(4) + named + zlib.crc32(named).to_bytes(4)

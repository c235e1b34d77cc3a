"""Writes a small PDF, for the simulated web and for tests."""

from collections.abc import Sequence
from textwrap import wrap

_PICTURE = b"100 0 0 100 72 600 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI"


def write_pdf(pages: Sequence[str | None], *, title: str = "", author: str = "", locked: bool = False) -> bytes:
    """Writes a PDF.

    Each page is Latin text, or None for an image-only page, as in a scan. No password opens a `locked` file.
    """
    kids = b" ".join(b"%d 0 R" % (5 + 2 * number) for number in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d /MediaBox [0 0 612 792] >>" % (kids, len(pages)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        b"<< /Title %s /Author %s /CreationDate (D:20260115090000Z) >>" % (_string(title), _string(author)),
    ]
    for text in pages:
        drawing = _PICTURE if text is None else _drawing(text)
        contents = len(objects) + 2
        objects.append(
            b"<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents %d 0 R >>" % contents
        )
        objects.append(b"<< /Length %d >>\nstream\n%s\nendstream" % (len(drawing), drawing))
    noise = b"<%s>" % (b"5a" * 32)
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %s /U %s >>" % (noise, noise) if locked else b""
    return write_objects(objects, b"/Info 4 0 R %s" % lock)


def write_objects(objects: Sequence[bytes], in_trailer: bytes = b"") -> bytes:
    """Writes a PDF of these objects, which are numbered from 1. The first is the catalog."""
    file, table = bytearray(b"%PDF-1.4\n"), bytearray(b"0000000000 65535 f \n")
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"<< /Size %d /Root 1 0 R %s >>" % (len(objects) + 1, in_trailer)
    return b"%sxref\n0 %d\n%strailer\n%s\nstartxref\n%d\n%%%%EOF\n" % (
        file,
        len(objects) + 1,
        table,
        trailer,
        len(file),
    )


def _drawing(text: str) -> bytes:
    lines = (line for paragraph in text.splitlines() for line in wrap(paragraph, 90))
    return b"BT /F 10 Tf 14 TL 72 740 Td %s ET" % b" ".join(b"%s '" % _string(line) for line in lines)


def _string(text: str) -> bytes:
    return b"<%s>" % text.encode("cp1252", "replace").hex().encode()

"""Writes a small Word file, for the simulated web and for tests."""

from collections.abc import Mapping, Sequence
from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def write_docx(*blocks: str) -> bytes:
    """Writes a Word file of these paragraphs and tables."""
    document = f'<w:document xmlns:w="{_WORD}"><w:body>{"".join(blocks)}</w:body></w:document>'
    return write_zip({"_rels/.rels": relations(officeDocument="word/document.xml"), "word/document.xml": document})


def paragraph(text: str, heading_level: int = 0) -> str:
    style = f'<w:pPr><w:outlineLvl w:val="{heading_level - 1}"/></w:pPr>' if heading_level else ""
    return f"<w:p>{style}<w:r><w:t>{escape(text)}</w:t></w:r></w:p>"


def table(header: Sequence[str], *rows: Sequence[str]) -> str:
    first, *rest = ("".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in row) for row in (header, *rows))
    body = "".join(f"<w:tr>{cells}</w:tr>" for cells in rest)
    return f"<w:tbl><w:tr><w:trPr><w:tblHeader/></w:trPr>{first}</w:tr>{body}</w:tbl>"


def relations(**targets: str) -> str:
    """The part that names other parts, by their kind, which is also each one's id."""
    listed = "".join(f'<Relationship Id="{k}" Type="{RELATION}/{k}" Target="{path}"/>' for k, path in targets.items())
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'
    )


def write_zip(parts: Mapping[str, str]) -> bytes:
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text.encode(errors="replace"))
    return file.getvalue()

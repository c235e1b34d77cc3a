"""The one form that every page takes: Markdown text, with the sections and blocks that it holds."""

from pagetext.document.markdown import parse
from pagetext.document.model import Block, Document, Section
from pagetext.document.views import find_section, outline, section_text

__all__ = ["Block", "Document", "Section", "find_section", "outline", "parse", "section_text"]

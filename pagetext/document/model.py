"""A document's parts. Each is a span of the document's text, so any view of it is exact."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# `steps` is a numbered list. `code` has fences, and its one child is the `lines` between them; indented code and the
# parts of a source file are bare `lines`.
Kind = Literal["prose", "code", "lines", "list", "steps", "item", "table", "row", "quote"]


class Block(NamedTuple):
    kind: Kind
    start: int
    end: int
    # A list's items, a table's rows below its header, or the blocks inside an item or a quotation. The text of an
    # item that lies between its children is prose.
    children: tuple["Block", ...] = ()


@dataclass(slots=True, eq=False)
class Section:
    """A heading, or a definition's term, with all that stands under it."""

    title: str  # without markup
    level: int  # 0 for the document itself
    start: int  # of its heading
    end: int  # of its last subsection
    fragments: tuple[str, ...] = ()  # the page's own names for it, the usual one first
    parent: "Section | None" = field(default=None, repr=False)
    blocks: list[Block] = field(default_factory=list)  # its own, without those of its subsections

    @property
    def path(self) -> list["Section"]:
        """The sections that lead to this one, outermost first, without the document itself."""
        return [*self.parent.path, self] if self.parent else []


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    sections: list[Section]  # in order; the first is the document itself, and holds what is under no heading
    fence: str = ""  # the line that opens the code, if the document is a source file

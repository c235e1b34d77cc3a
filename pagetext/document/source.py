"""Source files: a document that is one block of code has a section for each function and class."""

import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from pagetext.document.model import Block, Document, Section

_MAX_SECTIONS = 20_000
_MAX_LEVEL = 3
_MAX_TITLE_CHARS = 200
_LANGUAGES = {
    **{name: name for name in ("c", "cpp", "css", "dart", "go", "java", "lua", "php", "scala", "sql", "swift")},
    "py": "python",
    "pyi": "python",
    "rs": "rust",
    "rb": "ruby",
    "kt": "kotlin",
    "cs": "csharp",
    "h": "c",
    "js": "javascript",
    "mjs": "javascript",
    "jsx": "jsx",
    "ts": "typescript",
    "tsx": "tsx",
    "cc": "cpp",
    "hpp": "cpp",
    "sh": "sh",
    "bash": "sh",
    "toml": "toml",
    "yaml": "yaml",
    "yml": "yaml",
    "tf": "hcl",
}
_LINE = re.compile(r"^([ \t]*+)(\S[^\n]*+)", re.MULTILINE)
_DEFINITION = re.compile(
    r"(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|final|abstract|async|unsafe) ){0,4}"
    r"(?:def|class|function\*?|func(?: \([^()]*\))?|fun|fn|impl|struct|enum|trait|interface|module) (?P<keyword>[\w$]+)"
    r"|(?:export )?const (?P<arrow>[\w$]+) = (?:async )?\(.*=> \{$"
    # C, Java and methods in JavaScript, which have no keyword.
    r"|(?!(?:if|else|for|while|switch|catch|return|do|try|with|match)\b)"
    r"(?:[\w:<>\[\],*&]++ ){0,6}\**(?P<bare>[\w:$]++)\([^;=\"']*\)[\w :<>,\[\]]*\{$"
)
_GOES_ON = re.compile(r"[)\]}{]|end\b|where\b")  # a line that belongs to the definition above, at its indentation
_LEADS_IN = ("@", "#", "//", "/*", "*")  # decorators and comments


def language_of_file(url: str) -> str:
    """The language that the address's suffix names, or ""."""
    return _LANGUAGES.get(PurePosixPath(urlsplit(url).path).suffix[1:].lower(), "")


def source_document(text: str, code: Block) -> Document:
    lines = code.children[0]
    root = Section("", 0, 0, len(text))
    sections, opened = [root], [(-1, root)]  # each open section, with its indentation
    done = previous_end = lines.start
    lead_in: int | None = None
    string = ""  # the quotes of an open string that spans lines

    def give(section: Section, end: int) -> None:
        nonlocal done
        if first := _LINE.search(text, done, end):
            section.blocks.append(
                Block("lines", first.start(), first.start() + len(text[first.start() : end].rstrip()))
            )
        done = end

    for line in _LINE.finditer(text, lines.start, lines.end):
        indent, words = len(line[1]), line[2].rstrip()
        if not string and len(sections) < _MAX_SECTIONS:
            while indent <= opened[-1][0] and not (indent == opened[-1][0] and _GOES_ON.match(words)):
                _, closed = opened.pop()
                give(closed, previous_end)
                closed.end, lead_in = previous_end, None
            if text.count("\n", previous_end, line.start()) > 1:
                lead_in = None
            parent = opened[-1][1]
            if parent.level < _MAX_LEVEL and (found := _DEFINITION.match(words[:_MAX_TITLE_CHARS])):
                start = line.start() if lead_in is None else lead_in
                give(parent, start)
                name = found["keyword"] or found["arrow"] or found["bare"]
                title = f"{parent.title}.{name}" if parent.title else name
                sections.append(Section(title, parent.level + 1, start, lines.end, (), parent))
                opened.append((indent, sections[-1]))
            if not words.startswith(_LEADS_IN):
                lead_in = None
            elif lead_in is None:
                lead_in = line.start()
        for quotes in (string,) if string else ('"""', "'''"):
            if words.count(quotes) % 2:
                string = "" if string else quotes
        previous_end = line.end()
    give(opened[-1][1], lines.end)
    return Document(text, sections, text[code.start : lines.start].strip())

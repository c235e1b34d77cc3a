"""Reads a list of questions as people save or paste it: CSV, JSON Lines or plain lines."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from balancer.core.canonical_url import locate
from balancer.core.field_types import MAX_QUERY_CHARS
from pagetext.characters import one_line

MAX_QUESTIONS = 500
MAX_BYTES = 500_000

_COLUMNS = {
    "question": re.compile(r"questions?|query|queries|问题"),
    "answer": re.compile(r"((expected|correct|gold)[ _])?answers?|答案"),
    "url": re.compile(r"((expected|correct|gold)[ _])?url|网址"),
}
_SEPARATORS = ",;\t|，"
_MAX_TITLE_LINES = 5
_LIST_MARKER = re.compile(r"(\d{1,3}[.)]|[-*•])\s+|\d{1,3}、")
_CELL_AFTER_A_QUESTION = re.compile(r'[?？]"?[,;]')
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# A row's line number, and its values by column.
Row = tuple[int, Mapping[str, object]]


class BadQuestions(ValueError):
    """The list cannot be used. The message says why, in the user's language."""


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    answers: Sequence[str] = ()  # a good reply holds any one of them
    url: str = ""  # a page that a good search finds


def decode(data: bytes) -> str:
    """A file's text. Raises BadQuestions."""
    _check_size(len(data))
    if data.startswith(_SPREADSHEETS):
        raise BadQuestions(_("This is an Office file. Save it as “CSV UTF-8”."))
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise BadQuestions(_("The file is not in UTF-8. Save it as “CSV UTF-8”, or as text in UTF-8."))
    return text


def read_questions(text: str) -> list[Question]:
    """The questions, each once, in their order. Raises BadQuestions."""
    _check_size(len(text.encode(errors="replace")))
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    questions: dict[str, Question] = {}
    for line, values in _rows(text):
        if question := _question(line, values):
            questions.setdefault(question.text.casefold(), question)
    if not questions:
        raise BadQuestions(_("There is no question in it."))
    if len(questions) > MAX_QUESTIONS:
        counts = {"count": len(questions), "most": MAX_QUESTIONS}
        raise BadQuestions(_("It has %(count)d questions, and the limit is %(most)d.") % counts)
    return list(questions.values())


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise BadQuestions(_("It is over the limit of %d kB.") % (MAX_BYTES // 1000))


def _rows(text: str) -> Iterator[Row]:
    lines = text.split("\n")
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip(f' "{_SEPARATORS}')]
    if re.match(r'\s*\[\s*[{"]', text):
        return _json_array(text)
    has_question = False
    for at, (number, line) in enumerate(filled[: _MAX_TITLE_LINES + 1]):
        if not has_question and re.match(r'\s*\{\s*["\']', line):
            return ((number, _json_values(number, _json(number, line))) for number, line in filled[at:])
        has_question = has_question or line.rstrip(' "').endswith(("?", "？"))
        # A title can be a question too. After one, only a line that names several columns is a header.
        if has_question and sum(map(bool, _columns(line)[1])) < 2:
            continue
        if header := _header(number, line):
            separator, columns = header
            if len(columns) == 1:
                return _plain(filled[at + 1 :])
            return _table("\n".join(lines[number:]), number, separator, columns)
    return _plain(filled)


def _column(name: str) -> str:
    """The column that a header's cell or a JSON key stands for, or ""."""
    return next((column for column, names in _COLUMNS.items() if names.fullmatch(name.strip().lower())), "")


def _columns(line: str) -> tuple[str, list[str]]:
    """The separator with which the line names the most columns, and the column of each cell."""
    if len(line) > MAX_QUERY_CHARS:
        return "", []
    tries = [(each, list(map(_column, next(_reader(line, each))))) for each in _SEPARATORS]
    return max(tries, key=lambda each: sum(map(bool, each[1])))


def _header(number: int, line: str) -> tuple[str, list[str]] | None:
    """The separator and the columns, if this line is a header."""
    separator, columns = _columns(line)
    if "question" not in columns:
        if any(columns) and len(columns) > 1:
            raise BadQuestions(_("Line %d looks like a header, but has no column named “question”.") % number)
        return None
    if twice := [name for name in _COLUMNS if columns.count(name) > 1]:
        raise BadQuestions(_("The header has two columns for “%s”. Keep one.") % twice[0])
    return separator, columns


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _table(text: str, header_line: int, separator: str, columns: Sequence[str]) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = header_line + 1
    try:
        for cells in reader:
            if any(each.strip() for each in cells[len(columns) :]):
                message = _("Line %(line)d has more cells than the header. Put quotes around a text with “%(mark)s”.")
                raise BadQuestions(message % {"line": number, "mark": separator})
            yield number, {column: cell for column, cell in zip(columns, cells, strict=False) if column}
            number = header_line + reader.line_num + 1
    except csv.Error:
        raise BadQuestions(_("Line %d has a quotation mark that does not enclose a whole cell.") % number) from None


def _plain(lines: Sequence[tuple[int, str]]) -> Iterator[Row]:
    texts = [line.strip() for _number, line in lines]
    if len(texts) > 1 and all(map(_LIST_MARKER.match, texts)):
        texts = [_LIST_MARKER.sub("", text, count=1) for text in texts]
    if any("\t" in text for text in texts) or (len(texts) > 1 and all(map(_CELL_AFTER_A_QUESTION.search, texts))):
        raise BadQuestions(_("It has columns, but no header. Name them in a first line: question, answer, url."))
    for (number, _line), text in zip(lines, texts, strict=True):
        # A spreadsheet quotes a cell that has a comma or a quotation mark. Other quotes ask for an exact phrase.
        if re.fullmatch(r'"([^"]|"")*+"', text) and re.search('[,;"]', text[1:-1]):
            text = text[1:-1].replace('""', '"')
        yield number, {"question": text}


def _json(number: int, text: str) -> object:
    try:
        return json.loads(text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError) as error:
        raise BadQuestions(_("Line %d is not valid JSON.") % (number + getattr(error, "lineno", 1) - 1)) from None


def _json_array(text: str) -> Iterator[Row]:
    entries = _json(1, text)
    for number, entry in enumerate(entries if isinstance(entries, list) else (), 1):
        yield number, _json_values(number, entry)


def _json_values(number: int, entry: object) -> Mapping[str, object]:
    values = {_column(key): value for key, value in entry.items()} if isinstance(entry, dict) else {"question": entry}
    if not isinstance(values.get("question"), str):
        raise BadQuestions(_("Line %d has no question.") % number)
    return values


def _question(line: int, values: Mapping[str, object]) -> Question | None:
    """The row's question, or None for an empty row."""
    text, url = (_text(line, values.get(name)) for name in ("question", "url"))
    given = values.get("answer")
    listed = given if isinstance(given, list) else _text(line, given).split("|")
    answers = tuple(answer for each in listed if re.search(r"[^\W_]", answer := _text(line, each)))
    if not text:
        if answers or url:
            raise BadQuestions(_("Line %d has no question.") % line)
        return None
    if max(len(text), len(url), sum(map(len, answers))) > MAX_QUERY_CHARS:
        limit = {"line": line, "most": MAX_QUERY_CHARS}
        raise BadQuestions(_("Line %(line)d has a text of over %(most)d characters.") % limit)
    address = url if "://" in url or not url else f"https://{url}"
    if url and not (locate(address) and "." in url):
        raise BadQuestions(_("Line %d has a url that is not a web address.") % line)
    return Question(text, answers, address)


def _text(line: int, value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise BadQuestions(_("Line %d has a value that is not text.") % line)
    return one_line(value or "")

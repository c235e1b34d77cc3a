"""Sets of questions with their pages, and the measure of whether a reply holds the answer."""

import json
import lzma
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Question = Mapping[str, Any]

_LINK_ADDRESS = re.compile(r"\]\([^\s)]*\)")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_COLON_BEFORE_NOTHING = re.compile(r"[:：]\**\s*(?:…|\Z|\n\n\[\d+\] )")
_SHARE_OF_TRIPLES = 0.6


def read_sets(path: Path) -> dict[str, list[Question]]:
    """The questions of a file, or of each file in a folder, by the file's name."""
    files = sorted([*path.glob("*.jsonl"), *path.glob("*.jsonl.xz")]) if path.is_dir() else [path]
    return {file.name.partition(".")[0]: _read(file) for file in files}


def _read(file: Path) -> list[Question]:
    with (lzma.open if file.suffix == ".xz" else open)(file, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def holds_answer(text: str, question: Question) -> bool:
    reply = f" {' '.join(_words(text))} "

    def has(answer: str) -> bool:
        return f" {' '.join(_words(answer))} " in reply

    if "all" in question:
        return all(map(has, question["all"]))
    if "evidence" in question:
        words = _words(question["evidence"])
        triples = {" ".join(words[at : at + 3]) for at in range(max(1, len(words) - 2))}
        return sum(map(has, triples)) >= _SHARE_OF_TRIPLES * len(triples)
    return any(map(has, question.get("answers") or [question["answer"]]))


def ends_on_a_colon(text: str) -> bool:
    """Whether a passage ends on a colon, before a gap or at a source's end."""
    return _COLON_BEFORE_NOTHING.search(text) is not None


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", _LINK_ADDRESS.sub("]", text)).casefold())

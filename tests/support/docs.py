"""Reads the manual, so that tests can hold it to the code."""

import re
from typing import NamedTuple

from tests.support.wheel import ROOT


def page(name):
    return (ROOT / name).read_text("utf-8")


def commands(name, heading=None):
    """The shell blocks of a page, or of one of its sections."""
    text = page(name)
    if heading:
        text = text.split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```sh\n(.*?)```", text, re.DOTALL)


class YamlBlock(NamedTuple):
    where: str
    mark: str  # the HTML comment above its fence: `file`, or `form: MODEL FIELD...`
    text: str

    def lines_for(self, field):
        """What a reader copies for a field, indent and all: the lines under its name, or else the whole block."""
        under = re.search(rf"^( *){field}:\n((?:\1 .*\n)+)", self.text, re.MULTILINE)
        return under[2] if under else self.text


def yaml_blocks():
    """Every YAML block of the manual. Fails on one that is marked neither as a file's nor as a form's."""
    blocks = []
    for path in sorted((ROOT / "docs").rglob("*.md")):
        text = path.read_text("utf-8")
        for found in re.finditer(r"(?:<!-- (.*) -->\s*)?```ya?ml\b.*\n((?s:.*?)) *```", text):
            line = text.count("\n", 0, found.start(2))
            blocks.append(YamlBlock(f"{path.relative_to(ROOT)}:{line}", found[1] or "", found[2]))
    unmarked = [each.where for each in blocks if not re.fullmatch(r"file|form: \w+( \w+)+", each.mark)]
    assert not unmarked, f"Write <!-- file --> or <!-- form: MODEL FIELD --> above the fence at {unmarked}"
    return blocks

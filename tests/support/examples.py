"""Takes the fenced blocks from a guide, and runs them as its reader would.

A shell or Python block with no mark is run. A `text` or `json` block right after it is its output, where `...` stands
for anything. Any other block has a mark, which is an HTML comment on the line above its fence:

- `tested: FILE`: that test takes the block from the page.
- `not run: WHY`
- `file` or `form: ...`: YAML, which the page's later examples need in their server's settings.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.docs import page

ADDRESS = "http://127.0.0.1:8080"

# Beside Bowen's own environment, an example finds only these. So an unmarked `docker` or `git` fails, and does nothing.
_PROGRAMS = ("bash", "cat", "curl", "date", "grep", "head", "jq", "openssl", "tr")
_FENCED = re.compile(
    r"(?m)(?:<!-- (?P<mark>.*) -->\s*)?(?P<fence>```+)(?P<language>\w*)\n(?P<text>(?s:.*?))^ *(?P=fence)$"
)
_END = "-- the end of an example --"


@dataclass
class Block:
    where: str
    mark: str
    language: str
    text: str
    shown: str | None = None  # its output

    @property
    def runs(self):
        return not self.mark and self.language in ("sh", "python")

    @property
    def is_settings(self):
        return self.language == "yaml" and self.mark.startswith(("file", "form: "))


def blocks(name):
    text, found, last_end = page(name), [], None
    for each in _FENCED.finditer(text):
        line = text.count("\n", 0, each.start("text"))
        block = Block(f"{name}:{line}", each["mark"] or "", each["language"], each["text"])
        follows_a_run = last_end and not text[last_end : each.start()].strip()
        if follows_a_run and not block.mark and block.language in ("text", "json"):
            found[-1].shown = block.text
        else:
            found.append(block)
        last_end = each.end() if block.runs else None
    return found


def search_path(folder):
    """A value of PATH for examples, with links to the programs that they may use in a new `folder`."""
    folder.mkdir()
    for name in _PROGRAMS:
        program = shutil.which(name)
        assert program, f"Install {name}."
        (folder / name).symlink_to(program)
    return f"{Path(sys.executable).parent}{os.pathsep}{folder}"


def run(examples, url, env, folder):
    """Runs the blocks in one shell, checks the output that they show, and gives what each printed."""
    scripts = [each.text if each.language == "sh" else f"python - <<'EOF'\n{each.text}EOF\n" for each in examples]
    script = "".join(f"{each}echo '{_END}'\n" for each in scripts).replace(ADDRESS, url)
    done = subprocess.run(
        ["bash", "-e", "-c", script],
        env=env,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    *printed, rest = done.stdout.replace(url, ADDRESS).split(f"{_END}\n")
    for block, output in zip(examples, printed, strict=False):
        assert block.shown is None or matches(block.shown, output), f"{block.where} printed:\n{output}\n{done.stderr}"
    assert done.returncode == 0, f"{examples[len(printed)].where} failed:\n{rest}\n{done.stderr}"
    return printed


def matches(shown, printed):
    return doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)

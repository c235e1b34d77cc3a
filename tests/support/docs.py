"""Reads the manual, so that tests can hold it to the code."""

import re

from tests.support.wheel import ROOT


def page(name):
    return (ROOT / name).read_text("utf-8")


def commands(name, heading=None):
    """The shell blocks of a page, or of one of its sections."""
    text = page(name)
    if heading:
        text = text.split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```sh\n(.*?)```", text, re.DOTALL)

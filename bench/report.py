"""Results, as the Markdown tables that the docs show."""

from collections.abc import Iterable
from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    result: str
    requirement: str
    passed: bool


def show(title: str, rows: Iterable[tuple[str, str, str, bool]]) -> bool:
    """Prints each row as it comes. True if all passed."""
    print(f"\n## {title}\n\n| Measure | Result | Required |\n|---|---|---|", flush=True)
    all_passed = True
    for measure, result, requirement, passed in rows:
        print(f"| {measure} | {result} | {requirement}{'' if passed else ' **NOT MET**'} |", flush=True)
        all_passed &= passed
    return all_passed

from typing import Literal, NamedTuple


class CheckResult(NamedTuple):
    level: Literal["ok", "warn", "FAIL"]
    area: str
    text: str
    fix: str = ""

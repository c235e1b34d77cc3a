"""Keeps a search from going round for ever between Bowens that have each other, or themselves, as an upstream."""

import secrets
from collections.abc import Mapping
from typing import Any

VIA = "bowen_via"  # an argument that lists the processes passed; only another Bowen is sent it
THIS_PROCESS = secrets.token_hex(8)


def passed(arguments: Mapping[str, Any]) -> list[Any]:
    return via if isinstance(via := arguments.get(VIA), list) else []

"""Detects a search that loops between Bowen servers which have each other, or themselves, as an upstream."""

import secrets
from collections.abc import Mapping
from typing import Any

# A tool argument that lists the processes a search has been through. It is sent only to another Bowen.
VIA = "bowen_via"
THIS_PROCESS = secrets.token_hex(8)


def passed(arguments: Mapping[str, Any]) -> list[Any]:
    return via if isinstance(via := arguments.get(VIA), list) else []

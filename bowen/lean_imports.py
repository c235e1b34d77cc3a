"""Keeps libraries from loading optional packages that are installed for another purpose, and would only take memory."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


@contextmanager
def hidden(*packages: str) -> Iterator[None]:
    """Importing one of these fails inside the block, unless it is loaded already. That holds for every thread."""
    absent = [name for name in packages if name not in sys.modules]
    sys.modules.update(dict.fromkeys(absent))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in absent:
            del sys.modules[name]


def load_structlog() -> None:
    with hidden("twisted"):
        import_module("structlog")


def load_rest_framework() -> None:
    """Without what only its test client, its browsable pages and PostgreSQL's own field types need."""
    with hidden("requests", "markdown", "pygments", "django.contrib.postgres"):
        import_module("rest_framework.compat")

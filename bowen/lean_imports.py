"""Keeps libraries from loading optional packages that are installed for another purpose, and would only take memory."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


@contextmanager
def hidden(*packages: str) -> Iterator[None]:
    """Makes importing these packages fail inside the block, in every thread, unless they are already loaded."""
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
    """Imports DRF without the packages that only its test client, browsable API and PostgreSQL fields need."""
    with hidden("requests", "markdown", "pygments", "django.contrib.postgres"):
        import_module("rest_framework.compat")

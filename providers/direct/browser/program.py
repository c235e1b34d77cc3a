"""Whether this install can render pages, and with which Chromium."""

import shutil
from importlib.util import find_spec

from django.conf import settings

from providers.direct.browser.values import BrowserUnavailableError, Launch

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def is_switched_off() -> bool:
    return settings.BOWEN_BROWSER.lower() in ("off", "false", "no", "0")


def has_extra() -> bool:
    return all(map(find_spec, ("playwright", "psutil")))


def find_browser() -> Launch:
    """Raises BrowserUnavailableError, which says what is missing."""
    if is_switched_off():
        raise BrowserUnavailableError("rendering with bowen[browser] is off (BOWEN_BROWSER)")
    if not has_extra():
        raise BrowserUnavailableError("rendering it takes the extra bowen[browser]")
    named = settings.BOWEN_BROWSER
    if not (program := next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)):
        where = "where BOWEN_BROWSER says" if named else "on PATH or in BOWEN_BROWSER"
        raise BrowserUnavailableError(f"bowen[browser] finds no Chromium {where}")
    return Launch(program, settings.BOWEN_BROWSER_SANDBOX, str(settings.BOWEN_HOME / "browser"))

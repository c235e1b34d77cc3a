"""The check of the browser that renders pages. A problem is only a warning, since other pages are still read."""

from bowen.doctor.result import CheckResult
from bowen.management.base import run_async
from fairshare.errors import Overloaded
from providers.direct.browser.program import find_browser, has_extra, is_switched_off
from providers.direct.browser.values import BrowserUnavailableError

_NOT_RENDERED = "Pages that need JavaScript are not rendered"
_INSTALL = "Install Chromium, or set BOWEN_BROWSER to its program."
_RUN_IT = (
    "Check that Chromium runs as this user. Its sandbox needs a user other than root, and user namespaces. "
    "BOWEN_BROWSER_SANDBOX=off does without it, where a container is protection enough."
)


def browser() -> CheckResult:
    if is_switched_off():
        return CheckResult("ok", "browser", f"{_NOT_RENDERED}: BOWEN_BROWSER is off.")
    if not has_extra():
        return CheckResult("ok", "browser", f"{_NOT_RENDERED}. That takes the extra `bowen[browser]`, and Chromium.")
    try:
        launch = find_browser()
    except BrowserUnavailableError as error:
        return CheckResult("warn", "browser", f"{_NOT_RENDERED}: {error}.", _INSTALL)

    from providers.direct.browser.render import check_start

    try:
        version = run_async(check_start(launch))
    except (BrowserUnavailableError, Overloaded) as error:
        return CheckResult("warn", "browser", f"{_NOT_RENDERED}: {error}.", _RUN_IT)
    return CheckResult(
        "ok", "browser", f"Chromium {version} starts, {'in' if launch.sandbox else 'without'} its sandbox."
    )

"""Chromium on the admin. Any script error, missing file or call to another host fails a test."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.install import ADMIN_PASSWORD

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

# Gives the page, or each part of it, that is wider than its place.
SCROLLS_SIDEWAYS = """[document.documentElement, ...document.querySelectorAll("#content *")]
  .filter((each) => each.tagName === "HTML" || /auto|scroll/.test(getComputedStyle(each).overflowX))
  .filter((each) => each.scrollWidth > each.clientWidth + 1)
  .map((each) => `${each.tagName}.${each.className}`)"""


@contextmanager
def chromium():
    """Gives a function that opens a fresh browser profile and logs in."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "The browser tests need chromium on PATH."
    faults = []

    def log_in(base, name="admin", password=ADMIN_PASSWORD, **options):
        def note_foreign(request):
            if not request.url.startswith((f"{base}/", "data:")):
                faults.append(request.url)

        def note_missing(reply):
            if reply.status >= 500 or (reply.status >= 400 and reply.request.resource_type != "document"):
                faults.append(reply.url)

        page = browser.new_context(base_url=base, **{"viewport": {"width": 1400, "height": 900}, **options}).new_page()
        page.on("request", note_foreign)
        page.on("response", note_missing)
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        page.set_default_timeout(60_000)
        page.goto(f"{base}/admin/")
        page.fill("[name=username]", name)
        page.fill("[name=password]", password)
        page.click("#login-form button")
        page.wait_for_url(f"{base}/admin/")
        return page

    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield log_in
        browser.close()
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name, within="#content"):
    page.locator(within).get_by_role("link", name=name).first.click()

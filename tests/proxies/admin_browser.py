"""Fills in the admin's forms over plain HTTP calls, with the headers that a browser would add."""

from selectolax.lexbor import LexborHTMLParser

from tests.support.install import ADMIN_PASSWORD


def submit(http, page, origin=None, **fields):
    """Posts a fetched page's form back, and follows the redirects."""
    token = LexborHTMLParser(page.text).css_first("[name=csrfmiddlewaretoken]").attributes["value"]
    headers = {"origin": origin or f"{page.url.scheme}://{page.url.netloc.decode()}"}
    return http.post(page.url, data={"csrfmiddlewaretoken": token, **fields}, headers=headers, follow_redirects=True)


def log_in(http):
    return submit(http, http.get("/admin/", follow_redirects=True), username="admin", password=ADMIN_PASSWORD)


def options(page, field):
    """The value for each label of a select."""
    nodes = LexborHTMLParser(page.text).css(f"select[name={field}] option")
    return {node.text(strip=True): node.attributes["value"] for node in nodes}

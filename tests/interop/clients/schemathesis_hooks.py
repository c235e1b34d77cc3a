"""Steers schemathesis away from runs that would pass with nothing but refusals."""

import schemathesis


def _mostly_a_link(text):
    """The schema cannot say what a URL is, and random text never is one. Text with a dot may pass for a host."""
    return f"https://clay.example/{text}" if isinstance(text, str) and (len(text) % 3 or "." in text) else text


@schemathesis.hook
def before_call(context, case, kwargs):
    if (case.path_parameters or {}).get("name") == "default":  # its own client, which it would delete
        case.path_parameters["name"] = "app"
    if isinstance(body := case.body, dict):
        if "url" in body:
            body["url"] = _mostly_a_link(body["url"])
        if isinstance(body.get("urls"), list):
            body["urls"] = [_mostly_a_link(url) for url in body["urls"]]

"""The calls that a release recorded. A folder's `calls.json` has each one's path and body, by a name for the case."""

import json

from tests.release.formats import bearer

RECORDING = "kilns"


def calls_in(folder):
    return json.loads((folder / "calls.json").read_text("utf-8"))


def make_call(http, call, headers):
    """The reply's JSON. A tool's result is taken out of its JSON-RPC message."""
    usual = bearer("recorder") | {"accept": "application/json"}
    reply = http.post(call["path"], json=call["body"], headers=usual | headers)
    assert reply.status_code == 200, (call, reply.text)
    if call["path"] != "/mcp":
        return reply.json()
    result = reply.json()["result"]
    assert not result.get("isError"), (call, result)
    return result


def make_calls(http, folder, headers):
    return {name: make_call(http, call, headers) for name, call in calls_in(folder).items()}

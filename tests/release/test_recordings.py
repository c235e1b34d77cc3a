"""What a release recorded is replayed as it replayed it, also where today's rules would read the call differently."""

import json

import pytest

from tests.release.formats import SINCE_2, stored
from tests.release.recorded_calls import RECORDING, calls_in, make_call
from tests.release.upgrade import upgrade

pytestmark = [pytest.mark.processes, pytest.mark.database]

CASES = sorted({name for folder in SINCE_2 for name in calls_in(folder)})
WAYS = ["replay", "recording", "file", "exported and imported"]


@pytest.fixture(scope="module", params=SINCE_2, ids=lambda folder: folder.name)
def upgraded(request, tmp_path_factory):
    with upgrade(request.param, tmp_path_factory.mktemp("upgraded")) as upgraded:
        yield upgraded


@pytest.fixture(scope="module", params=WAYS)
def way(request, upgraded):
    """A server, and the headers that make it answer from the release's recording."""
    install, server, name = upgraded.install, upgraded.server, RECORDING
    if request.param == "file":
        return install.serve(BOWEN_REPLAY=str(stored(install, upgraded.folder, "recording.jsonl"))), {}
    if request.param == "exported and imported":
        install.run("recording", "export", RECORDING, "copy.jsonl")
        install.run("recording", "import", name := "copy", "copy.jsonl", "--client", "recorder")
    return server, {"x-bowen-recording": name} | ({} if request.param == "recording" else {"x-bowen-replay": "true"})


@pytest.mark.parametrize("case", CASES)
def test_a_recorded_call_gets_the_reply_that_the_release_gave(upgraded, way, case):
    if case not in (calls := calls_in(upgraded.folder)):
        pytest.skip("A later release added this case.")
    (server, headers), sent_before = way, len(upgraded.upstreams.requests)
    expected = json.loads(stored(upgraded.install, upgraded.folder, "replayed.json").read_text("utf-8"))[case]
    if "structuredContent" in expected:
        del expected["content"]  # the same reply as text, whose layout is not part of a recording

    reply = make_call(server.http, calls[case], headers)

    assert fields_of(expected, reply) == fields_of(expected, expected)
    assert upgraded.upstreams.requests[sent_before:] == []


def test_the_stored_recording_is_exported_as_the_release_wrote_it(upgraded):
    upgraded.install.run("recording", "export", RECORDING, "again.jsonl")

    written = stored(upgraded.install, upgraded.folder, "recording.jsonl")
    assert (upgraded.install.folder / "again.jsonl").read_bytes() == written.read_bytes()


def fields_of(expected, reply):
    """The reply without its id, its timing, and any field that has been added since the release."""
    if isinstance(expected, dict) and isinstance(reply, dict):
        names = (expected.keys() & reply.keys()) - {"id", "request_id", "latency_ms", "response_time"}
        return {name: fields_of(expected[name], reply[name]) for name in names}
    if isinstance(expected, list) and isinstance(reply, list) and len(expected) == len(reply):
        return list(map(fields_of, expected, reply))
    return reply

"""A real server and its scheduler send the audit to a real rsyslog, and to HTTP receivers, while each side restarts."""

import json
import shutil
import signal
import socket
import subprocess

import pytest

from tests.proxies.certificates import PrivateCa
from tests.support.receivers import HttpReceiver
from tests.support.services import Service, eventually, free_port

pytestmark = pytest.mark.interop

AWKWARD = '潮汐"} {"type":"seal"} <110>1 - - - - - -'
CONFIG = """
global(workDirectory="{folder}" maxMessageSize="64k" defaultNetstreamDriverCAFile="{ca.ca_file}"
  defaultNetstreamDriverCertFile="{ca.certificate_file}" defaultNetstreamDriverKeyFile="{ca.key_file}")
module(load="imptcp")
module(load="imtcp" streamDriver.name="gtls" streamDriver.mode="1" streamDriver.authMode="anon")
template(name="typed" type="string" string="%msgid% %msg%\\n")
ruleset(name="tcp") {{ action(type="omfile" file="{folder}/tcp" template="typed") }}
ruleset(name="tls") {{ action(type="omfile" file="{folder}/tls" template="typed") }}
input(type="imptcp" address="127.0.0.1" port="{port}" ruleset="tcp")
input(type="imtcp" address="127.0.0.1" port="{tls_port}" ruleset="tls")
"""


class Rsyslog(Service):
    stop_signal = signal.SIGTERM

    def __init__(self):
        super().__init__()
        self.ca, self.tls_port = PrivateCa(self.folder), free_port()

    def start(self):
        (config := self.folder / "rsyslog.conf").write_text(CONFIG.format(**vars(self)))
        program = shutil.which("rsyslogd") or "/usr/sbin/rsyslogd"
        self.process = subprocess.Popen([program, "-n", "-f", config, "-i", self.folder / "pid"])
        eventually(lambda: self._listens(self.port) and self._listens(self.tls_port))

    def _listens(self, port):
        assert self.process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def events(self, name):
        file = self.folder / name
        lines = [line.split(" ", 1) for line in file.read_text().split("\n")[:-1]] if file.exists() else []
        assert all(json.loads(event)["type"] == kind for kind, event in lines)
        return [json.loads(event) for _, event in lines]


def test_every_event_arrives_across_a_restart_of_either_side(install):
    install.add("tavily")
    with Rsyslog() as rsyslog, HttpReceiver() as http, HttpReceiver() as splunk:
        install.env["SSL_CERT_FILE"] = str(rsyslog.ca.ca_file)
        install.config["audit"] = {
            "sinks": [
                {"kind": "syslog", "name": "tcp", "url": f"tcp://127.0.0.1:{rsyslog.port}"},
                {"kind": "syslog", "name": "tls", "url": f"tls://127.0.0.1:{rsyslog.tls_port}"},
                {"kind": "http", "url": http.url},
                {"kind": "splunk_hec", "url": splunk.url, "token": "for-tests"},
            ]
        }
        install.write_config()
        sent = {}

        def search(server):
            for _ in range(20):
                query = f"{AWKWARD} {len(sent)}"
                sent[server.search(query).json()["id"]] = query

        def received():
            return [rsyslog.events("tcp"), rsyslog.events("tls"), http.events, [e["event"] for e in splunk.events]]

        def all_arrived():
            return all({e["id"]: e["query"] for e in each if e["type"] == "search"} == sent for each in received())

        server = install.serve(scheduler=True)
        search(server)
        server.http.get("/status", headers={"x-api-key": "wrong"})
        eventually(all_arrived, 120)

        rsyslog.stop()
        http.status = splunk.status = 503
        search(server)
        eventually(lambda: server.log.count("A sink did not take") == 4, 120)
        server.stop()
        search(install.serve(scheduler=True))
        rsyslog.start()
        http.status = splunk.status = 200
        eventually(all_arrived, 120)
        eventually(lambda: len({frozenset(event["id"] for event in each) for each in received()}) == 1)
        assert {event["type"] for event in http.events} == {"search", "change", "refused_token", "seal"}

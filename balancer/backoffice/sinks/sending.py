"""Sends events in each sink's format. An event is one line of JSON in ASCII, so no text can start another."""

import json
import socket
import ssl
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

import httpx

from balancer.backoffice.sinks.events import Event
from balancer.models import Sink

TIMEOUT = 10.0

_BYTES_A_REQUEST = 500_000
_PRIORITY = 13 * 8 + 6  # facility "log audit", severity "informational"


class NotDelivered(Exception):
    """Sending failed. The message is safe to show: it has no address, credential or text from the receiver."""


def send(sink: Sink, events: Iterable[Event]) -> None:
    """Sends the events, and returns once the receiver has accepted them all. Raises NotDelivered otherwise."""
    try:
        if sink.kind == Sink.Kind.SYSLOG:
            _send_syslog(sink.url, events)
        elif sink.kind == Sink.Kind.SPLUNK_HEC:
            _send_splunk(sink, events)
        else:
            _post(sink.url, {"content-type": "application/x-ndjson"}, sink.headers, map(_as_json, events))
    except (OSError, ValueError, httpx.HTTPError, httpx.InvalidURL) as error:
        cause: BaseException = error
        while isinstance(deeper := cause.__cause__ or cause.__context__, Exception):
            cause = deeper
        raise NotDelivered(type(cause).__name__) from None


def _as_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=_as_text).encode()


def _as_text(value: object) -> str:
    return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}" if isinstance(value, datetime) else str(value)


def _send_splunk(sink: Sink, events: Iterable[Event]) -> None:
    url = urlsplit(sink.url)
    url = url if url.path.strip("/") else url._replace(path="/services/collector/event")
    usual = {"content-type": "application/json"} | ({"authorization": f"Splunk {sink.token}"} if sink.token else {})
    wrapped = (
        {
            "time": each["created_at"].timestamp(),
            "source": "bowen",
            "sourcetype": f"bowen:{each['type']}",
            "event": each,
        }
        for each in events
    )
    _post(url.geturl(), usual, sink.headers, map(_as_json, wrapped))


def _post(url: str, usual: dict[str, str], given: dict[str, str], lines: Iterable[bytes]) -> None:
    """POSTs the lines in batches. Follows no redirect, which could leak the credentials, and reads no reply body."""
    with httpx.Client(headers=usual, timeout=TIMEOUT) as client:
        for body in _bodies(lines):
            with client.stream("POST", url, headers=given, content=body) as response:
                if not response.is_success:
                    raise NotDelivered(f"HTTP {response.status_code}")


def _bodies(lines: Iterable[bytes]) -> Iterator[bytes]:
    body = bytearray()
    for line in lines:
        if body and len(body) + len(line) >= _BYTES_A_REQUEST:
            yield bytes(body)
            body.clear()
        body += line + b"\n"
    if body:
        yield bytes(body)


def _send_syslog(url: str, events: Iterable[Event]) -> None:
    """Sends the events as syslog. It has no acknowledgement, so a clean close by the receiver counts as delivery."""
    parts, sender = urlsplit(url), socket.gethostname().encode("ascii", "replace")
    began = time.monotonic()
    connection = socket.create_connection((parts.hostname, parts.port or 0), TIMEOUT)
    round_trip = time.monotonic() - began
    try:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # so that the last events are not held back
        if parts.scheme == "tls":
            connection = ssl.create_default_context().wrap_socket(connection, server_hostname=parts.hostname)
        for event in events:
            facts = (_PRIORITY, _as_text(event["created_at"]).encode(), sender, event["type"].encode(), _as_json(event))
            message = b"<%d>1 %b %b bowen - %b - %b" % facts  # RFC 5424
            # Over TLS, each message is prefixed with its length (RFC 5425). Over plain TCP, receivers expect lines.
            connection.sendall(b"%d %b" % (len(message), message) if parts.scheme == "tls" else message + b"\n")
        if isinstance(connection, ssl.SSLSocket):
            with suppress(ssl.SSLEOFError):  # some receivers close without a TLS close_notify
                connection.unwrap()
        else:
            connection.shutdown(socket.SHUT_WR)
            if connection.recv(1):
                raise NotDelivered("Not a syslog server")
        # A receiver that was stopping may have closed while events were on their way. It then resets the connection.
        time.sleep(0.05 + 2 * round_trip)
        if connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise NotDelivered("Closed before the last event")
    finally:
        connection.close()

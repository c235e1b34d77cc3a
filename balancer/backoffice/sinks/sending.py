"""Sends events in each sink's format. An event is one line of JSON in ASCII, so no text can start another."""

import json
import socket
import ssl
import time
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import accumulate
from urllib.parse import urlsplit
from uuid import NAMESPACE_OID, uuid5

import httpx

from balancer.backoffice.sinks.events import Event
from balancer.models import Sink

TIMEOUT = 10.0

_BYTES_A_REQUEST = 500_000
_SHORT_FIELD_BYTES = 100  # ids, times and signatures are shorter, and are always sent
_TOO_LARGE = 413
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
            _post(sink.url, {"content-type": "application/x-ndjson"}, sink.headers, events, _as_json)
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
    # A token with indexer acknowledgement needs a channel. Splunk keeps a channel's acknowledgements until they are
    # asked for, up to a limit, so each day has a channel of its own.
    channel = uuid5(NAMESPACE_OID, f"{sink.name} {sink.created_at} {datetime.now(UTC).date()}")
    usual = {"content-type": "application/json", "x-splunk-request-channel": str(channel)}
    if sink.token:
        usual["authorization"] = f"Splunk {sink.token}"
    _post(url.geturl(), usual, sink.headers, events, _as_splunk_event)


def _as_splunk_event(event: Event) -> bytes:
    facts = {"time": event["created_at"].timestamp(), "source": "bowen", "sourcetype": f"bowen:{event['type']}"}
    return _as_json(facts | {"event": event})


def _post(
    url: str, usual: dict[str, str], given: dict[str, str], events: Iterable[Event], encode: Callable[[Event], bytes]
) -> None:
    """POSTs the events in batches, which shrink for as long as the receiver answers 413.

    Follows no redirect, which could leak the credentials, and reads no reply body.
    """
    with httpx.Client(headers=usual, timeout=TIMEOUT) as client:

        def fits(body: bytes) -> bool:
            with client.stream("POST", url, headers=given, content=body) as response:
                if not response.is_success and response.status_code != _TOO_LARGE:
                    raise NotDelivered(f"HTTP {response.status_code}")
                return response.is_success

        waiting, most_bytes = list(events), _BYTES_A_REQUEST
        lines = [encode(event) + b"\n" for event in waiting]
        while lines:
            count = max(1, bisect(list(accumulate(map(len, lines))), most_bytes))
            body = b"".join(lines[:count])
            if not fits(body):
                if count > 1:
                    most_bytes = len(body) // 2
                    continue
                if not any(fits(encode(shorter) + b"\n") for shorter in _shorter_forms(waiting[0])):
                    raise NotDelivered(f"HTTP {_TOO_LARGE}")
            del waiting[:count], lines[:count]


def _shorter_forms(event: Event) -> Iterator[Event]:
    """The event with more and more of its long fields left out, longest first. `omitted` names them."""
    sizes = {name: len(_as_json(value)) for name, value in event.items()}
    long = sorted((name for name in sizes if sizes[name] > _SHORT_FIELD_BYTES), key=lambda name: -sizes[name])
    for count in range(1, len(long) + 1):
        yield {name: value for name, value in event.items() if name not in long[:count]} | {"omitted": long[:count]}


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

"""Keeps the tests' own process from connecting to anything but this machine."""

import errno
import socket
from contextlib import contextmanager
from ipaddress import ip_address
from unittest.mock import patch


def is_local(address):
    if not isinstance(address, tuple) or address[0] in ("", "localhost"):  # the first is a Unix socket's path
        return True
    try:
        host = ip_address(address[0])
    except ValueError:
        return False
    host = getattr(host, "ipv4_mapped", None) or host
    return host.is_loopback or host.is_unspecified


@contextmanager
def only_loopback():
    """Refuses each other connection before it starts, and yields the list of those refused."""
    refused, connect = [], socket.socket.connect

    def guarded(self, address):
        if not is_local(address):
            refused.append(address)
            raise OSError(errno.ENETUNREACH, "tests stay on loopback")
        return connect(self, address)

    with patch.object(socket.socket, "connect", guarded):
        yield refused

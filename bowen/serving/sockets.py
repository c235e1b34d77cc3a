"""Listening sockets. They are opened before anything slow, so that a busy port is reported at once."""

import os
import socket
import sys
from contextlib import suppress
from ipaddress import ip_address

from bowen.config.errors import SettingsError

MAX_CONNECTIONS = 16_000
# On Windows the event loop fails past 512 sockets in all. Half are left for calls to providers and pages.
MAX_CONNECTIONS_ON_WINDOWS = 256

_BACKLOG = 2048


def listen(host: str, port: int, flag: str) -> socket.socket:
    host = host.strip("[]")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=_BACKLOG
        )
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else str(error)
        raise SettingsError(f"Cannot listen on {host}:{port}: {cause}. Choose another with {flag}.") from None
    listener.setblocking(False)
    return listener


def on_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"


def allow_many_connections() -> None:
    """Raises the soft limit on open files. The usual 1,024, or 256 on macOS, is far below Bowen's own limits."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        target = 16384 if hard == resource.RLIM_INFINITY else min(hard, 65536)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, target), hard))


def max_connections() -> int:
    """How many connections from callers to hold. A quarter of the file descriptors is left for everything else."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS_ON_WINDOWS
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MAX_CONNECTIONS if files == resource.RLIM_INFINITY else min(MAX_CONNECTIONS, files * 3 // 4)

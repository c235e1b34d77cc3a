"""What can be told of a URL from its text alone, with no lookup."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from providers.hosts import host_of

_PRIVATE_ENDINGS = (".localhost", ".local", ".localdomain", ".internal", ".intranet", ".lan", ".corp", ".home.arpa")
_NUMBER = re.compile(r"\d+|0x[0-9a-f]*")


def looks_private(url: str) -> bool:
    """Whether the URL's host looks private, without a DNS lookup.

    This is only a guess, mainly for choosing a provider. `guard.py` checks the addresses that are fetched.
    """
    host = host_of(url)
    try:
        return not ip_address(host).is_global
    except ValueError:
        # No public name ends in a number: 127.1 is an address in another spelling.
        return "." not in host or host.endswith(_PRIVATE_ENDINGS) or bool(_NUMBER.fullmatch(host.rpartition(".")[2]))


def site_of(url: str) -> tuple[str, int | None]:
    """The host and port that identify a URL's site, ignoring `www.` and the difference between http and https."""
    port = urlsplit(url).port
    return host_of(url).removeprefix("www."), None if port in (80, 443) else port

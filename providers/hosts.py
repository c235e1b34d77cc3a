"""The one form in which host names are compared, and what it means for a host to belong to a domain."""

import re
from collections.abc import Collection
from ipaddress import IPv6Address
from urllib.parse import unquote, urlsplit

import idna

_MAX_HOST_CHARS = 253
_MAX_LABEL_CHARS = 63
_DELIMITER = re.compile(r"[\x00-\x20#%/:<>?@\[\\\]^|\x7f]")


def comparable_host(host: str) -> str:
    """The host as a browser would look it up: lower-case ASCII by IDNA 2008, with no escapes and no final dot.

    An IPv6 address gets its shortest form, without brackets. Raises ValueError for what cannot be a host.
    """
    if ":" in host:
        return IPv6Address(host.removeprefix("[").removesuffix("]")).compressed
    if "%" in host:
        host = unquote(host, errors="strict")
    host = host.lower() if host.isascii() else _punycode(host)
    if _DELIMITER.search(host):
        raise ValueError("the host name holds a character that no host may have")
    return host.rstrip(".")


def _punycode(host: str) -> str:
    # Not `idna.encode`, which refuses the underscores and symbols that browsers accept and some sites use.
    mapped = idna.uts46_remap(host, std3_rules=False)
    labels = mapped.split(".")
    if len(mapped) > _MAX_HOST_CHARS or max(map(len, labels)) > _MAX_LABEL_CHARS:
        raise ValueError("the host name is too long")  # checked first, since encoding takes quadratic time
    return ".".join(label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in labels)


def by_idna_2003(host: str) -> str:
    """A comparable host as IDNA 2003 writes it, which turns a few letters into others, such as ß into ss.

    Blocked domains and recorded calls may have been stored in that form.
    """
    if "xn--" not in host or len(host) > _MAX_HOST_CHARS:
        return host
    try:
        labels = [each[4:].encode().decode("punycode") if each.startswith("xn--") else each for each in host.split(".")]
        return ".".join(labels).encode("idna").decode()
    except UnicodeError:
        return host


def host_of(url: str) -> str:
    """The URL's comparable host, or "" if it has none. Raises ValueError."""
    # A browser ends the host at a backslash.
    authority = urlsplit(url.replace("\\", "/")).netloc.rpartition("@")[2]
    # Not `hostname`, whose lower-casing turns a capital sigma into another letter than IDNA does.
    return comparable_host(authority.partition("]")[0] if authority.startswith("[") else authority.partition(":")[0])


def within(host: str, domains: Collection[str]) -> bool:
    """Whether the host is one of the domains, or a subdomain of one. All must be comparable."""
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def on_site(host: str, domains: Collection[str]) -> bool:
    """Like `within`, but `www.example.com` also stands for `example.com`, though not for its other subdomains."""
    return within(host, domains) or f"www.{host}" in domains

"""Which pages belong to the private providers."""

from collections.abc import Iterable
from contextlib import suppress

from balancer.core.canonical_url import locate
from balancer.core.config import ProviderConfig
from providers.hosts import host_of, on_site

_MAX_REMEMBERED = 20_000  # only hashes are kept, so this is about 2 MB


class PrivateSources:
    """The private providers' hosts, and the latest URLs that they gave this process, which may be on other hosts."""

    def __init__(self) -> None:
        self._hosts: frozenset[str] = frozenset()
        self._given: dict[int, None] = {}  # oldest first

    def configure(self, providers: Iterable[ProviderConfig]) -> None:
        """Takes the hosts from the providers. One that is switched off is private all the same."""
        self._hosts = frozenset(filter(None, (_host(each.base_url) for each in providers if each.private)))

    def remember(self, urls: Iterable[str]) -> None:
        for page in map(_page, urls):
            self._given.pop(page, None)
            self._given[page] = None
            if len(self._given) > _MAX_REMEMBERED:
                del self._given[next(iter(self._given))]

    def hosts(self, url: str) -> bool:
        return bool(self._hosts) and on_site(_host(url), self._hosts)

    def gave(self, url: str) -> bool:
        return bool(self._given) and _page(url) in self._given


def _host(url: str) -> str:
    with suppress(ValueError):
        return host_of(url)
    return ""


def _page(url: str) -> int:
    located = locate(url)
    return hash(located[1] if located else url)

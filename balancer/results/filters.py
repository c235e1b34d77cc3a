"""The request's filters, applied to every provider's hits whether or not the provider applied them itself."""

import re
from datetime import date
from urllib.parse import urlsplit

from balancer.core.operators import is_under
from balancer.core.read_only import read_only
from providers.hosts import on_site
from providers.values import Query


@read_only
class Filters:
    query: Query
    # From after: and before:. A hit with no date passes.
    first_day: date | None = None
    last_day: date | None = None

    @property
    def any(self) -> bool:
        query = self.query
        by_address = query.include_domains or query.exclude_domains or query.exclude_paths or query.filetypes
        return bool(by_address or self.first_day or self.last_day)

    def allow(self, host: str, url: str, published: str | None, file_url: str) -> bool:
        """Whether a hit passes every filter. The file type is checked on `file_url`: the image's URL, or the page's."""
        query = self.query
        if query.exclude_domains and on_site(host, query.exclude_domains):
            return False
        if query.include_domains and not self._is_included(host, url):
            return False
        if query.exclude_paths and is_under(host, url, query.exclude_paths):
            return False
        if query.filetypes and not _names_type(file_url, query.filetypes):
            return False
        if published and (self.first_day or self.last_day):
            return str(self.first_day or date.min) <= published <= str(self.last_day or date.max)
        return True

    def _is_included(self, host: str, url: str) -> bool:
        domains, paths = self.query.include_domains, self.query.include_paths
        if not paths:
            return on_site(host, domains)
        in_part = {path.partition("/")[0] for path in paths}
        return on_site(host, [domain for domain in domains if domain not in in_part]) or is_under(host, url, paths)


def _names_type(url: str, filetypes: tuple[str, ...]) -> bool:
    """Whether the URL names one of the types, as in a.pdf, /pdf/1 or ?format=pdf."""
    parts = urlsplit(url.lower())
    return bool(re.search(rf"[./=]({'|'.join(filetypes)})($|[/?&])", f"{parts.path}?{parts.query}"))

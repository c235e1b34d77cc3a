"""One process's cache: a section for search results and one for pages, each with half of the memory."""

import hashlib
from collections.abc import Callable
from sys import getsizeof
from typing import Any

from balancer.cache.section import CachePartition
from balancer.cache.shared import SharedCache
from balancer.core.config import Config
from balancer.core.reading_reply import Heading, ReplyPage
from balancer.core.reply import ReplyImage, Result, SearchResults
from balancer.storage.redis import SharedRedis

_STALE_SECONDS = 86400  # how long an entry is kept, to be served while every provider fails
_BYTES_AN_OBJECT = 500  # estimated overhead of one object, on top of its long strings


class Cache:
    def __init__(self, redis: SharedRedis, clock: Callable[[], float]) -> None:
        self._shared = SharedCache(redis)
        self._generation, self._providers = 0, ""
        self.enabled = False
        self.searches = CachePartition("searches", self._shared, clock, _size_of_results, _results_from_json)
        self.pages = CachePartition("pages", self._shared, clock, _size_of_page, _page_from_json)

    def __len__(self) -> int:
        return len(self.searches)

    @property
    def bytes(self) -> int:
        return self.searches.bytes + self.pages.bytes

    def configure(self, config: Config) -> None:
        settings = config.caching
        self.enabled, self._providers = settings.enabled, config.provider_digest
        lifetime = max(settings.ttl, _STALE_SECONDS) if config.privacy == "full" else settings.ttl
        half = settings.max_megabytes * 1024 * 1024 // 2 if settings.enabled else 0
        self.searches.configure(settings.ttl, lifetime, settings.max_items, half)
        self.pages.configure(settings.ttl, lifetime, settings.max_items, half)

    async def expire(self) -> None:
        """Deletes the entries that are past their lifetime, also while no call arrives."""
        self.searches.expire()
        self.pages.expire()

    def begin_generation(self, generation: int) -> None:
        """Clears the cache by changing the key prefix, which works even if Redis was down and kept its entries."""
        self._generation = generation
        self.searches.clear()
        self.pages.clear()

    def key(self, *parts: Any) -> str:
        digest = hashlib.blake2b(repr((self._providers, parts)).encode(), digest_size=16)
        return f"{self._generation}:{digest.hexdigest()}"

    def may_store(self, key: str) -> bool:
        """False if the cache is off, or was cleared after the key was made."""
        return self.enabled and key.startswith(f"{self._generation}:")

    def close(self) -> None:
        self._shared.close()


def _size_of_results(found: SearchResults) -> int:
    results = (*found.results, *found.surplus)
    images = [*found.images, *(each.image for each in results if each.image)]
    texts = [text for each in results for text in (each.title, each.url, each.snippet, each.content)]
    texts += [text for each in images for text in (each.url, each.thumbnail, each.description)]
    return sum(map(getsizeof, texts)) + getsizeof(found.answer) + _BYTES_AN_OBJECT * (len(results) + len(images) + 1)


def _size_of_page(page: ReplyPage) -> int:
    texts = page.url, page.title, page.content, page.etag
    return sum(map(getsizeof, texts)) + _BYTES_AN_OBJECT * (len(page.outline) + 1)


def _page_from_json(fields: Any) -> ReplyPage:
    return ReplyPage(**fields | {"outline": [Heading(**each) for each in fields["outline"]]})


def _results_from_json(fields: Any) -> SearchResults:
    lists = {name: [_result_from_json(each) for each in fields[name]] for name in ("results", "surplus")}
    return SearchResults(**fields | lists | {"images": [ReplyImage(**each) for each in fields["images"]]})


def _result_from_json(fields: Any) -> Result:
    return Result(**fields | {"image": fields["image"] and ReplyImage(**fields["image"])})

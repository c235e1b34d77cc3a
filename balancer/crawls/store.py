"""Async access to crawl jobs, for the functions of `balancer.crawls.rows`."""

from balancer.core.errors import ErrorCode
from balancer.limits.concurrency import FairLimit
from balancer.storage.database import OnDemandDatabase

MAX_POLLS = 64


class CrawlStore(OnDemandDatabase):
    def __init__(self) -> None:
        super().__init__("Crawl jobs", ErrorCode.DATABASE_UNAVAILABLE, timeout=10)
        # Polls share the thread with the renewals of running jobs, which a long queue would make lapse.
        self.polls = FairLimit(MAX_POLLS, "polls of crawls in flight")

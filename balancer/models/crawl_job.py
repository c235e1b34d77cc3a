"""A crawl that outlives the request that started it."""

from django.db import models

from balancer.models.base import InternalModel
from balancer.models.search_log import MAX_NAME_CHARS


class CrawlJob(InternalModel):
    """Holds no URL or page in the clear. `result` is encrypted under the job's id, which only its client has."""

    class Status(models.TextChoices):
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id_hash = models.CharField(max_length=64, primary_key=True)
    owner = models.CharField(max_length=32, db_index=True)  # identifies the client or person
    # With `created_at`, what `erase` filters by.
    client = models.CharField(max_length=MAX_NAME_CHARS)
    app = models.CharField(max_length=MAX_NAME_CHARS, blank=True)
    end_user = models.CharField(max_length=MAX_NAME_CHARS, blank=True)
    created_at = models.FloatField()
    renewed_at = models.FloatField()  # when its node last said that it is running
    expires_at = models.FloatField(db_index=True)
    status = models.CharField(max_length=16, default=Status.RUNNING)
    size = models.PositiveIntegerField(default=0)
    result = models.BinaryField(default=b"")

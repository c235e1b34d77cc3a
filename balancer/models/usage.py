"""State that processes share: revision counters, usage, imported settings and job heartbeats."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from balancer.models.base import InternalModel

# Usage is counted in millionths, so that sums of prices stay exact.
MICRO = 1_000_000


class Revision(InternalModel):
    """A counter that running processes poll, to learn that part of the configuration changed."""

    class Topic(models.TextChoices):
        CONFIG = "config"
        CLIENTS = "clients"
        HEALTH = "health"
        CACHE = "cache"
        PEOPLE = "people"  # a person changed; `Person.revision` tells which
        TOKENS = "tokens"  # any person's token may have been revoked, so all are looked up again

    topic = models.CharField(max_length=16, primary_key=True, choices=Topic)
    number = models.BigIntegerField(default=0)

    @classmethod
    def bump(cls, topic: str) -> None:
        while not cls.objects.filter(topic=topic).update(number=models.F("number") + 1):
            cls.objects.get_or_create(topic=topic)


class Usage(models.Model):
    """What one key, account, client or run has consumed in one period."""

    scope = models.CharField(_("scope"), max_length=200)
    period = models.CharField(_("period"), max_length=10, blank=True)
    used = models.BigIntegerField(default=0)
    # `used`, plus the quota that running processes have reserved but not yet reported as used.
    drawn = models.BigIntegerField(default=0)
    updated_at = models.DateTimeField(_("updated"), default=timezone.now)

    class Meta:
        verbose_name = verbose_name_plural = _("usage")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["scope", "period"], name="one_row_a_period")]

    def __str__(self) -> str:
        return f"{self.scope} {self.period}"

    @property
    def unit(self) -> str:
        return self.scope.partition(":")[0]

    @property
    def owner_id(self) -> str:
        """Whose usage it is, as `usage_owners` knows them. Empty for all clients together."""
        return self.scope if self.unit == "credits" else self.scope.partition(":")[2].partition(":")[0]

    @property
    def amount(self) -> float:
        return self.used / MICRO


class Hold(InternalModel):
    """What one process has drawn from a `Usage` row and not yet used. It lapses unless the process renews it."""

    process = models.CharField(max_length=32)
    scope = models.CharField(max_length=200, db_index=True)
    period = models.CharField(max_length=10, blank=True)
    amount = models.BigIntegerField()
    renewed_at = models.FloatField()  # Unix time
    lapsed = models.BooleanField(default=False)


class Charge(InternalModel):
    """What some calls used. It is stored with their audit rows, and soon added to `Usage` and deleted."""

    process = models.CharField(max_length=32)
    amounts = models.JSONField()  # as [[scope, period], amount]


class Imported(InternalModel):
    """The value that a file or variable last gave, so that an import writes only what changed."""

    path = models.CharField(max_length=300, primary_key=True)
    source = models.TextField()
    value = models.TextField()


class FileFault(InternalModel):
    """What is wrong with the server's settings file. It is stored, so that every process reports it."""

    kind = models.CharField(max_length=32, primary_key=True)
    detail = models.TextField()


class Heartbeat(InternalModel):
    """When a scheduled job last ran."""

    job = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField()


class Origin(InternalModel):
    """One row, which marks the database that this data was last used in. Another mark shows a restore."""

    mark = models.CharField(max_length=64, blank=True)

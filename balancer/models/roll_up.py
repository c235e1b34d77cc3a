"""Hourly and daily sums of the audit, which outlive its rows."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class RollUp(models.Model):
    """Aggregates of the searches in one hour or day. They hold no query, and outlive the audit rows."""

    class Grain(models.TextChoices):
        HOUR = "hour"
        DAY = "day"

    class Of(models.TextChoices):
        ALL = "all"
        PROVIDER = "provider"
        CLIENT = "client"
        TEAM = "team"

    grain = models.CharField(max_length=4, choices=Grain)
    start = models.DateTimeField()
    of = models.CharField(max_length=8, choices=Of)
    name = models.CharField(max_length=200, blank=True)  # see `Owners.roll_up_name`
    searches = models.BigIntegerField(default=0)
    served = models.BigIntegerField(default=0)
    failed = models.BigIntegerField(default=0)
    cache_hits = models.BigIntegerField(default=0)
    spend = models.FloatField(default=0)
    saved = models.FloatField(default=0)
    latencies = models.JSONField(default=list)  # a histogram; see balancer.backoffice.aggregates

    class Meta:
        verbose_name = verbose_name_plural = _("statistics")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["grain", "start", "of", "name"], name="one_row_a_bucket")]

"""The audit's rows, and their text index."""

from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from balancer.models.base import InternalModel

# Columns that are indexed only where they differ from this value, so that the usual search pays nothing for them.
PARTIAL_INDEXES = {"end_user": "", "run": "", "outcome": "ok"}
MAX_NAME_CHARS = 200
POLICY_OPTION = "policy"  # the key in a row's options that lists the policy's hits
TEAM_OPTION = "team"  # the key in a row's options that names the caller's team


class ListsHits(models.Func):
    """SQL for "the options list policy hits". `has_key` would bind the key, so SQLite would skip the partial index."""

    template = f"(%(expressions)s -> '{POLICY_OPTION}') IS NOT NULL"
    output_field = models.BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(
            compiler, connection, template=f"JSON_TYPE(%(expressions)s, '$.{POLICY_OPTION}') IS NOT NULL"
        )


HAS_HITS = models.Q(ListsHits("options"))


class SearchLog(models.Model):
    """One search or reading call. It names its client and providers in text, so it outlives them."""

    class Outcome(models.TextChoices):
        OK = "ok", _("Served")
        EMPTY = "empty", _("Nothing found")
        PARTIAL = "partial", _("Partly served")
        STALE = "stale", _("Served stale")
        FAILED = "failed", _("Failed")
        REFUSED = "refused", _("Refused")
        CANCELLED = "cancelled", _("Caller left")

    id = models.UUIDField(primary_key=True)
    created_at = models.DateTimeField(_("time"))
    client = models.CharField(_("client"), max_length=200)
    end_user = models.CharField(_("end user"), max_length=MAX_NAME_CHARS, blank=True)
    run = models.CharField(_("run"), max_length=MAX_NAME_CHARS, blank=True)
    address = models.CharField(_("address"), max_length=64, blank=True)
    door = models.CharField(_("door"), max_length=32)
    operation = models.CharField(_("operation"), max_length=16, default="search")
    query = models.TextField(_("query"), blank=True)
    options = models.JSONField(_("options"), default=dict)
    outcome = models.CharField(_("outcome"), max_length=16, choices=Outcome)
    error = models.TextField(_("error"), blank=True)
    provider = models.CharField(_("provider"), max_length=64, blank=True)
    called = models.TextField(_("sent to"), blank=True)  # ",brave,tavily,": all who saw the query
    cached = models.BooleanField(_("cached"), default=False)
    result_count = models.PositiveIntegerField(_("results"), default=0)
    latency_ms = models.PositiveIntegerField(_("latency (ms)"), default=0)
    cost = models.FloatField(_("cost"), default=0)
    saved = models.FloatField(_("saved"), default=0)
    attempts = models.JSONField(_("attempts"), default=list)
    urls = models.JSONField(_("URLs"), default=list)
    owners = models.TextField(null=True, editable=False)  # their ids; see balancer.core.owner_ids
    # Whether the row is in the roll-ups and the text index.
    counted = models.BooleanField(db_default=False, editable=False)
    position = models.BigIntegerField(null=True, editable=False)  # in the chain, once it is sealed

    class Meta:
        ordering = ["-created_at"]
        verbose_name = _("search")
        verbose_name_plural = _("searches")
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["created_at"], name="search_by_time"),
            models.Index(fields=["client", "created_at"], name="search_by_client"),
            models.Index(fields=["created_at"], condition=models.Q(counted=False), name="search_to_count"),
            # A new row is in neither of the next two indexes, so they add no cost to a search.
            models.Index(fields=["created_at"], condition=models.Q(counted=True, position=None), name="search_to_seal"),
            models.Index(fields=["position"], condition=models.Q(position__isnull=False), name="search_by_position"),
            models.Index(fields=["created_at"], condition=HAS_HITS, name="search_with_policy_hits"),
            *(
                models.Index(
                    fields=[name, "created_at"], condition=~models.Q(**{name: usual}), name=f"search_by_{name}"
                )
                for name, usual in PARTIAL_INDEXES.items()
            ),
        ]

    def __str__(self) -> str:
        return str(self.id)


class SearchTerms(InternalModel):
    """A search's terms for `balancer.backoffice.text_index`. A migration adds the index that suits each database."""

    search = models.OneToOneField(SearchLog, models.CASCADE, related_name="+")
    terms = models.TextField()

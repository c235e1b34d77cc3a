"""Comparisons of providers that were started in the admin, and what each of their questions brought."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from balancer.models.search_log import MAX_NAME_CHARS
from providers.encryption import SealedField


class Comparison(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft", _("Not started")
        WAITING = "waiting", _("Waiting to start")
        RUNNING = "running", _("Running")
        DONE = "done", _("Finished")
        CANCELLED = "cancelled", _("Cancelled")
        CAPPED = "capped", _("Stopped at its cap")
        LIMITED = "limited", _("Stopped by a limit")
        FAILING = "failing", _("Stopped, since every provider fails")
        INTERRUPTED = "interrupted", _("Interrupted")

    OPEN = (Status.DRAFT, Status.WAITING, Status.RUNNING)

    created_at = models.DateTimeField(default=timezone.now)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    end_user = models.CharField(max_length=MAX_NAME_CHARS)  # this and the address go into its audit rows
    address = models.CharField(max_length=64, blank=True)
    drawn = models.BooleanField(default=False)  # its questions are from the audit
    providers = models.JSONField()  # [id, name] pairs. The name is shown only once the provider is deleted.
    options = models.JSONField(default=dict)
    max_cost = models.FloatField()
    status = models.CharField(max_length=16, choices=Status, default=Status.DRAFT)
    problem = models.TextField(blank=True)
    cancelling = models.BooleanField(default=False)
    renewed_at = models.DateTimeField(default=timezone.now)  # when its status changed, or its job last ran
    first_call = models.UUIDField(null=True)  # an audit row of its own: erasing that erases the comparison
    cost = models.FloatField(default=0)
    size = models.PositiveIntegerField(default=0)  # the bytes of its questions and results

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("comparison")
        verbose_name_plural = _("comparisons")
        default_permissions = ("delete",)  # see `balancer.backoffice.roles.may_read_comparison`

    def __str__(self) -> str:
        return f"#{self.pk}"


class ComparedQuestion(models.Model):
    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="questions")
    number = models.PositiveSmallIntegerField()
    source = models.UUIDField(null=True)  # the audit row that it was drawn from, and is deleted with
    pending_sealed = SealedField(blank=True)  # the question as it was given, until it is asked
    scores = models.JSONField(null=True)  # by provider id; null until it is asked
    blocked = models.BooleanField(default=False)
    # These two hold what the policy and the privacy setting let the audit keep.
    text = models.TextField(blank=True)
    shown = models.JSONField(default=dict)

    class Meta:
        ordering = ["number"]
        default_permissions = ()

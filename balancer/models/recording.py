"""Recordings, and the calls that they hold."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from balancer.core.text import MAX_RECORDING_NAME_CHARS
from balancer.models.search_log import MAX_NAME_CHARS


class Recording(models.Model):
    """A client's named set of recorded calls. `client` is text, since clients that need no token may have no row."""

    client = models.CharField(_("client"), max_length=MAX_NAME_CHARS)
    name = models.CharField(_("name"), max_length=MAX_RECORDING_NAME_CHARS)
    call_count = models.PositiveIntegerField(_("calls"), default=0)
    size = models.PositiveBigIntegerField(_("size"), default=0)  # the bytes of its calls in a file
    changed_at = models.DateTimeField(_("last recorded"), default=timezone.now)

    class Meta:
        ordering = ["client", "name"]
        verbose_name = _("recording")
        verbose_name_plural = _("recordings")
        default_permissions = ("delete",)  # viewing requires the permission to view the audit
        constraints = [models.UniqueConstraint(fields=["client", "name"], name="one_recording_a_name")]

    def __str__(self) -> str:
        return f"{self.name} ({self.client})"


class RecordedCall(models.Model):
    """One call and its reply (see `balancer.recordings.calls`). JSON is stored as text, which can hold any value."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="calls", db_index=False)
    key = models.CharField(max_length=32)
    variant = models.CharField(max_length=32)
    created_at = models.DateTimeField()
    end_user = models.CharField(max_length=MAX_NAME_CHARS, blank=True)  # for `erase`
    size = models.PositiveIntegerField()
    operation = models.CharField(max_length=16)
    request = models.TextField()
    defaults = models.TextField()
    rules = models.PositiveSmallIntegerField(db_default=1)  # see `RULES` there
    reply = models.TextField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["recording", "key", "variant"], name="one_reply_a_call")]

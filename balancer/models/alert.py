"""Alerts for operators, and the channels that they are sent to."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from providers.encryption import SealedField, plain_text_of


class AlertChannel(models.Model):
    name = models.CharField(_("name"), max_length=64, unique=True)
    url_sealed = SealedField(editable=False)
    url: str = plain_text_of("url_sealed")
    enabled = models.BooleanField(_("enabled"), default=True)

    class Meta:
        verbose_name = _("alert channel")
        verbose_name_plural = _("alert channels")

    def __str__(self) -> str:
        return self.name


class Alert(models.Model):
    """One change of state, stored with the change itself and sent later by the scheduler."""

    class Event(models.TextChoices):
        KEY_INVALID = "key_invalid", _("Key rejected")
        KEY_SPENT = "key_spent", _("Key out of credit")
        KEY_BACK = "key_back", _("Key works again")
        PROVIDER_DOWN = "provider_down", _("Provider down")
        PROVIDER_BACK = "provider_back", _("Provider back")
        CREDIT_LOW = "credit_low", _("Credit will run out")
        AUDIT_BROKEN = "audit_broken", _("The audit does not match its seals")
        SINK_BEHIND = "sink_behind", _("Sink is behind")
        SINK_BACK = "sink_back", _("Sink caught up")
        RESTORED = "restored", _("Restored from a backup")
        FILE_REFUSED = "file_refused", _("The settings file was refused")
        GUARD_KEPT = "guard_kept", _("A guard was left out, and still holds")
        RETENTION_CUT = "retention_cut", _("Retention was shortened")

    created_at = models.DateTimeField(_("time"), default=timezone.now)
    event = models.CharField(_("event"), max_length=16, choices=Event)
    subject = models.CharField(_("subject"), max_length=200)
    detail = models.TextField(_("detail"), blank=True)
    # A deduplication key, so that a recurring event is sent only once.
    once = models.CharField(max_length=220, null=True, unique=True, editable=False)
    delivered_to = models.JSONField(default=list, editable=False)
    tries = models.PositiveSmallIntegerField(default=0, editable=False)
    next_try_at = models.DateTimeField(null=True, default=timezone.now, editable=False, db_index=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("alert")
        verbose_name_plural = _("alerts")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.get_event_display()}: {self.subject}"

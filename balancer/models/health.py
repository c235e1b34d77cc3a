"""The stored health of each provider and key."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from balancer.models.alert import Alert
from providers.models import ApiKey, Provider

NEVER = datetime.fromtimestamp(0, UTC)


class Breaker(models.Model):
    """The stored health of one key or, in the row with no key, of one provider.

    The breaker and the cooldown each carry the time of their last change. Between processes the later one wins.
    """

    class State(models.TextChoices):
        CLOSED = "closed", _("Closed")
        OPEN = "open", _("Open")
        HALF_OPEN = "half_open", _("Half-open")

    class Cooldown(models.TextChoices):
        OK = "ok", _("Working")
        INVALID = "invalid", _("Rejected")
        SPENT = "spent", _("Out of quota")
        THROTTLED = "throttled", _("Throttled")
        BLOCKED = "blocked", _("Blocked")
        RETIRED = "retired", _("Endpoint retired")

    provider = models.ForeignKey(Provider, models.CASCADE, related_name="breakers", verbose_name=_("provider"))
    key = models.OneToOneField(ApiKey, models.CASCADE, null=True, blank=True, verbose_name=_("key"))
    held = models.BooleanField(
        _("held open"), default=False, help_text=_("No call goes out until an operator resets it.")
    )

    state = models.CharField(_("breaker"), max_length=16, choices=State, default=State.CLOSED)
    reason = models.TextField(_("opened because"), blank=True)
    until = models.DateTimeField(_("next probe"), null=True, blank=True)
    changed_at = models.DateTimeField(default=NEVER, editable=False)

    standing = models.CharField(_("state"), max_length=16, choices=Cooldown, default=Cooldown.OK)
    standing_reason = models.TextField(_("reason"), blank=True)
    standing_until = models.DateTimeField(_("returns"), null=True, blank=True)
    standing_changed_at = models.DateTimeField(default=NEVER, editable=False)

    failed_checks = models.PositiveIntegerField(default=0, editable=False)
    announced = models.CharField(max_length=16, blank=True, editable=False)

    class Meta:
        ordering = ["provider__name", models.F("key_id").asc(nulls_first=True)]
        verbose_name = _("breaker")
        verbose_name_plural = _("breakers")
        default_permissions = ("view", "change")
        constraints = [
            models.UniqueConstraint(fields=["provider"], condition=models.Q(key=None), name="one_a_provider")
        ]

    def __str__(self) -> str:
        return str(self.key or self.provider)

    def save(self, *args: Any, call_succeeded: bool = False, **kwargs: Any) -> None:
        """Stores an alert with each change for the worse. Good news waits for a call that succeeded."""
        trouble = self._trouble()
        with transaction.atomic():
            if trouble != self.announced and (trouble or call_succeeded):
                back = Alert.Event.KEY_BACK if self.key_id else Alert.Event.PROVIDER_BACK
                detail = (self.standing_reason or self.reason) if trouble else ""
                Alert.objects.create(event=trouble or back, subject=str(self), detail=detail)
                self.announced = trouble
            super().save(*args, **kwargs)

    def set_state(self, state: str, reason: str = "", until: datetime | None = None) -> None:
        self.state, self.reason, self.until = state, reason, until
        self.changed_at = _after(self.changed_at)

    @property
    def cooldown(self) -> str:
        """One of `Cooldown`. Its columns are named `standing`."""
        return self.standing

    @property
    def cooldown_changed_at(self) -> datetime:
        return self.standing_changed_at

    def set_cooldown(self, cooldown: str, reason: str = "", until: datetime | None = None) -> None:
        self.standing, self.standing_reason, self.standing_until = cooldown, reason, until
        self.standing_changed_at = _after(self.standing_changed_at)

    def reset(self) -> None:
        self.held, self.failed_checks = False, 0
        self.set_state(self.State.CLOSED)
        self.set_cooldown(self.Cooldown.OK)
        self.save()

    def hold_open(self) -> None:
        self.held = True
        self.save()

    def _trouble(self) -> str:
        """The alert that describes the present state, or "" when all is well."""
        if not self.key_id:
            down = self.state != self.State.CLOSED or self.standing in ("blocked", "retired")
            return Alert.Event.PROVIDER_DOWN if down else ""
        if self.standing == self.Cooldown.THROTTLED:
            return self.announced
        return {"invalid": Alert.Event.KEY_INVALID, "spent": Alert.Event.KEY_SPENT}.get(self.standing, "")


def _after(last: datetime) -> datetime:
    """The time to stamp a change with: now, or just after `last` if a faster clock wrote that."""
    return max(timezone.now(), last + timedelta(milliseconds=2))


class KeyCheck(models.Model):
    """What the provider's usage endpoint last said of a key."""

    key = models.OneToOneField(ApiKey, models.CASCADE, primary_key=True, related_name="last_check")
    checked_at = models.DateTimeField(_("checked"), default=NEVER)
    error = models.TextField(blank=True)
    remaining = models.FloatField(_("credit left"), null=True)
    resets_at = models.DateTimeField(null=True)
    # `remaining` when a check last re-enabled the key. Usage endpoints lag, so the same value cannot do so twice.
    revived_with = models.FloatField(null=True)

    class Meta:
        default_permissions = ()
        verbose_name = _("key check")
        verbose_name_plural = _("key checks")

    def __str__(self) -> str:
        return str(self.key)

"""The chain of seals over the audit and the history. `balancer.backoffice.sealing` writes and checks it."""

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.models.base import InternalModel
from providers.encryption import SealedField


class Chain(InternalModel):
    """One row: the chain's key, where it ends, and its last verification."""

    key_sealed = SealedField(editable=False)
    seals = models.BigIntegerField(default=0)
    entries = models.BigIntegerField(default=0)
    mac = models.CharField(max_length=64, blank=True)  # of the newest seal
    verified_at = models.DateTimeField(null=True)
    verification = models.JSONField(default=dict)


class Seal(models.Model):
    """Signs the entries from `first` to `last`, and the seal before it. A receipt lists deletions instead."""

    class Reason(models.TextChoices):
        ERASE = "erase", _("Erased")
        RETENTION = "retention", _("Deleted by retention")
        RESTORE = "restore", _("Restored from a backup")

    number = models.BigIntegerField(_("number"), primary_key=True)
    created_at = models.DateTimeField(_("time"))
    first = models.BigIntegerField()
    last = models.BigIntegerField(db_index=True)
    root = models.CharField(max_length=64)  # the hash of its entries
    reason = models.CharField(max_length=16, choices=Reason, blank=True)
    deleted = models.JSONField(default=list)  # positions, as [first, last] ranges
    previous = models.CharField(max_length=64, blank=True)
    mac = models.CharField(_("signature"), max_length=64)
    # A signature, set when every row has a deletion receipt and the seal's entries are deleted.
    emptied = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["-number"]
        verbose_name = _("seal")
        verbose_name_plural = _("seals")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return gettext("Seal %d") % self.number

    @property
    def positions(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def deleted_count(self) -> int:
        return sum(last - first + 1 for first, last in self.deleted)


class SealEntry(models.Model):
    """One sealed row. Positions follow the order of sealing, and have a gap only after a restore."""

    position = models.BigIntegerField(primary_key=True)
    kind = models.CharField(max_length=16)
    row = models.CharField(max_length=36)  # its id
    digest = models.CharField(max_length=32)
    receipt = models.BigIntegerField(null=True)  # the seal that lists it as deleted

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["row"], condition=models.Q(kind="change"), name="sealed_changes")]

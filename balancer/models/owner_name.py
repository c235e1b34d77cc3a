"""The names that providers, clients, teams, users and keys have had. They outlive their owners, as the audit does."""

from django.db import models
from django.utils import timezone


class OwnerName(models.Model):
    """One owner took this name at this time. `balancer.models.owners` reads these rows."""

    class Kind(models.TextChoices):
        PROVIDER = "provider"
        CLIENT = "client"
        TEAM = "team"
        USER = "user"

    kind = models.CharField(max_length=8, choices=Kind)
    # The owner's id. A user has their person's, or else a random one, since a dump and load renumbers users.
    owner = models.CharField(max_length=40, db_index=True)
    name = models.CharField(max_length=200, db_index=True)
    since = models.DateTimeField(default=timezone.now)
    current = models.BooleanField(default=True)  # False once the owner is renamed or deleted

    class Meta:
        default_permissions = ()


class DeletedKey(models.Model):
    """How a deleted API key was shown, so that its usage keeps a name."""

    scope = models.CharField(max_length=200, primary_key=True)
    provider_id = models.BigIntegerField()
    hint = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()

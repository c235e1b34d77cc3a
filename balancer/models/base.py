"""The base of the models that only Bowen's own code reads and writes."""

from django.db import models


class InternalModel(models.Model):
    """It has no page in the admin, and so no permissions."""

    class Meta:
        abstract = True
        default_permissions = ()

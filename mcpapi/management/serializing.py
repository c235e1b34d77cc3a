"""The serializers that management views share."""

import copy
import math
from collections.abc import Mapping
from typing import Any, TypeVar

from django.db import models
from rest_framework import serializers

from balancer.backoffice import roles
from balancer.backoffice.credentials import credential_moves
from balancer.models import Breaker
from balancer.models.settings import Singleton
from balancer.states.rules import CODES
from balancer.states.sources import StoredStates
from mcpapi.management.access import forbidden
from providers.models import ApiKey, Provider

M = TypeVar("M", bound=models.Model)


class StrictSerializer(serializers.Serializer[Any]):
    """Refuses unknown fields, since a misspelt change or filter would silently not apply. Ignores read-only ones."""

    def to_internal_value(self, data: Any) -> Any:
        for name in data if isinstance(data, Mapping) else ():
            if name not in self.fields:
                raise serializers.ValidationError({name[:64]: ["is not a field here"]})
        values = super().to_internal_value(data)
        for name, value in values.items():
            if isinstance(value, float) and not math.isfinite(value):  # "nan" passes every bound
                raise serializers.ValidationError({name: ["must be a number"]})
        return values


class StringList(serializers.ListField):
    child = serializers.CharField()


def confirm_move_field() -> serializers.BooleanField:
    help_text = "Must be true for a change that sends a stored key to a new host."
    return serializers.BooleanField(write_only=True, required=False, help_text=help_text)


class RowSerializer(StrictSerializer, serializers.ModelSerializer[M]):
    """Applies the admin's rules: the fields that a role may not set, and the model's own validation."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        model: type[models.Model] = self.Meta.model
        row = copy.copy(self.instance) if self.instance else model.load() if issubclass(model, Singleton) else model()
        for name in roles.locked_fields(self.context["request"].user, model, self.instance) & attrs.keys():
            # A locked field may be sent back unchanged, unless it is write-only: that would let a caller guess it.
            if self.fields[name].write_only or attrs[name] != getattr(row, name):
                raise forbidden(f"{name}: your role may not set this field.", name)
        stored, is_confirmed = copy.copy(row), attrs.pop("confirm_move", False)
        for name, value in attrs.items():
            setattr(row, name, value)
        row.full_clean()
        if row.pk and not is_confirmed and (warnings := credential_moves(stored, row)):
            raise serializers.ValidationError({"confirm_move": [f"{warnings[0]} Set this to true to allow it."]})
        return {name: getattr(row, name) for name in attrs}  # as normalised by the model's validation


class ConditionSerializer(serializers.Serializer[Any]):
    """Whether the provider or key is serving searches, and if not, why."""

    code = serializers.CharField(help_text=f"One of: {', '.join(CODES)}.")
    serves = serializers.BooleanField()
    reason = serializers.CharField(allow_blank=True)
    returns_at = serializers.DateTimeField(allow_null=True, help_text="When it will be tried again.")

    def get_attribute(self, instance: Provider | ApiKey | Breaker) -> Any:
        if "states" not in self.context:  # the rows of a list share one context
            self.context["states"] = StoredStates()  # type: ignore[index]
        return self.context["states"].of(instance)

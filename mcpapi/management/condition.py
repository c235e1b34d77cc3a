"""The state of a provider or key, as the admin site shows it."""

from typing import Any

from rest_framework import serializers

from balancer.models import Breaker
from balancer.states.rules import CODES
from balancer.states.sources import StoredStates
from providers.models import ApiKey, Provider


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

"""The rule fields that all policies share, and the API for per-client policies."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from balancer.backoffice import roles
from balancer.models import Client, ClientPolicy, PolicySettings
from mcpapi.management.access import require_may_touch
from mcpapi.management.base import NamedViewSet
from mcpapi.management.serializing import M, RowSerializer, StringList


class RulesSerializer(RowSerializer[M]):
    terms = serializers.ListField(
        child=serializers.DictField(child=serializers.CharField(trim_whitespace=False)),
        required=False,
        help_text="Each has `match` or `pattern`, and an `action`: flag, redact or block (the default). "
        "Those who may not change this policy get only its `number` and `action`.",
    )
    blocked_domains = StringList(required=False, help_text="Never returned or read, nor are their subdomains.")
    allowed_domains = StringList(required=False, help_text="When any are listed, no other is returned or read.")

    def to_representation(self, instance: M) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if not roles.may_read_terms(self.context["request"].user, instance):
            numbered = enumerate(shown["terms"], 1)
            shown["terms"] = [
                {"number": str(number), "action": term.get("action", "block")} for number, term in numbered
            ]
        return shown


class PolicySettingsSerializer(RulesSerializer[PolicySettings]):
    class Meta:
        model = PolicySettings
        exclude = ["id"]


class ClientPolicySerializer(RulesSerializer[ClientPolicy]):
    client = serializers.SlugRelatedField(slug_field="name", queryset=Client.objects.all())

    class Meta:
        model = ClientPolicy
        exclude = ["id"]

    def validate_client(self, client: Client) -> Client:
        require_may_touch(self.context["request"], client, "its policy")
        return client


class ClientPolicies(NamedViewSet[ClientPolicy]):
    """What clients add to the install's policy, by the client's name. The stricter rule wins."""

    queryset = ClientPolicy.objects.select_related("client").order_by("pk")
    serializer_class = ClientPolicySerializer
    lookup_field = "client__name"
    lookup_url_kwarg = "name"

    def check_object_permissions(self, request: Request, obj: Any) -> None:
        if self.action != "retrieve":
            require_may_touch(request, obj.client, "its policy")

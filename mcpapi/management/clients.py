"""Clients and their tokens."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.core.policy import OPERATIONS
from balancer.models import Client
from balancer.models.anonymous import TOKENS_REQUIRED
from balancer.models.client import parse_grace
from mcpapi.management.access import require_may_touch
from mcpapi.management.base import NamedViewSet
from mcpapi.management.people import team_field
from mcpapi.management.serializing import RowSerializer, StrictSerializer, StringList
from mcpapi.tools.toolsets import tools_of


class ClientSerializer(RowSerializer[Client]):
    team = team_field()
    allowed_providers = StringList(required=False, help_text="Names. An empty list allows all.")
    private_providers = StringList(required=False, help_text="Names.")
    operations = serializers.ListField(
        child=serializers.ChoiceField(OPERATIONS), required=False, help_text="An empty list allows all."
    )
    defaults = serializers.DictField(required=False, help_text="Search fields for calls that leave them out.")
    notes = serializers.SerializerMethodField(help_text="What else this request changed.")

    class Meta:
        model = Client
        exclude = ["id", "token_hash", "old_token_hash"]

    def get_notes(self, client: Client) -> list[str]:
        return [str(TOKENS_REQUIRED)] if client.ended_anonymous else []

    def validate_toolset(self, names: str) -> str:
        tools_of(names)
        return names


class ClientWithTokenSerializer(ClientSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown this once. Only its hash is stored.")


class RotationSerializer(StrictSerializer):
    grace = serializers.CharField(default="0s", help_text="How long the old token goes on working, such as 1h.")

    def validate_grace(self, text: str) -> timedelta:
        try:
            return parse_grace(text)
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None


class ClientViewSet(NamedViewSet[Client]):
    """Clients, by name. Only a superuser or an admin token may create or change a client that has `is_admin`."""

    queryset = Client.objects.select_related("team").order_by("pk")
    serializer_class = ClientSerializer

    def check_object_permissions(self, request: Request, obj: Any) -> None:
        if self.action != "retrieve":
            require_may_touch(request, obj, "it")

    @extend_schema(responses={201: ClientWithTokenSerializer})
    @transaction.atomic
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Make a client. The reply holds its token."""
        return self._with_new_token(Client(**self.checked(ClientSerializer, request.data)), timedelta(), 201)

    @extend_schema(request=RotationSerializer, responses=ClientWithTokenSerializer)
    @action(methods=["post"], detail=True)
    @transaction.atomic
    def token(self, request: Request, name: str) -> Response:
        """Replace the client's token."""
        return self._with_new_token(self.get_object(), self.checked(RotationSerializer, request.data)["grace"], 200)

    @extend_schema(responses={204: None})
    @token.mapping.delete
    @transaction.atomic
    def revoke_token(self, request: Request, name: str) -> Response:
        """Revoke the client's tokens, without issuing a new one."""
        self.get_object().revoke_token()
        return Response(status=204)

    def _with_new_token(self, client: Client, grace: timedelta, status: int) -> Response:
        token = client.issue_token(grace)
        return Response({**ClientSerializer(client).data, "token": token}, status)

"""Teams, people, and the apps that people connect."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.core.errors import SearchError
from balancer.models import App, Person, Team
from mcpapi.management.base import NamedViewSet, UpdatableViewSet
from mcpapi.management.policies import RulesSerializer
from mcpapi.management.serializing import M, RowSerializer, StringList


def team_field() -> Any:
    return serializers.SlugRelatedField(slug_field="name", queryset=Team.objects.all(), required=False, allow_null=True)


class TeamSerializer(RulesSerializer[Team]):
    allowed_providers = StringList(required=False, help_text="Names. An empty list allows all.")
    private_providers = StringList(required=False, help_text="Names.")

    class Meta:
        model = Team
        exclude = ["id"]


class Teams(NamedViewSet[Team]):
    """Teams, by name. A client or a person joins one through its own `team`."""

    queryset = Team.objects.order_by("pk")
    serializer_class = TeamSerializer

    def perform_destroy(self, team: Team) -> None:
        if count := team.clients.count() + team.people.count():
            raise SearchError.bad_input(None, f"{team} still has members ({count}), who would lose its limits.")
        team.delete()


class PersonSerializer(RowSerializer[Person]):
    name = serializers.CharField(source="user.username", read_only=True)
    team = team_field()
    groups = StringList(read_only=True)

    class Meta:
        model = Person
        fields = ["id", "name", "enabled", "team", "issuer", "subject", "groups", "signed_in_at"]
        read_only_fields = ["subject"]
        validators: list[Any] = []


class AppSerializer(RowSerializer[App]):
    redirect_uris = StringList(read_only=True)

    class Meta:
        model = App
        fields = ["id", "name", "enabled", "client_id", "redirect_uris", "created_at", "used_at"]
        read_only_fields = ["name", "client_id", "created_at", "used_at"]


class GrantViewSet(UpdatableViewSet[M]):
    """The base for people and apps. Signing in or registering creates them, and their grants can be revoked here."""

    @extend_schema(request=None, responses={204: None})
    @action(methods=["post"], detail=True)
    @transaction.atomic
    def revoke(self, request: Request, pk: str) -> Response:
        """Revoke all OAuth connections and personal tokens of this person or app."""
        self.get_object().grants.all().delete()  # type: ignore[attr-defined]
        return Response(status=204)


class People(GrantViewSet[Person]):
    """Those who have signed in."""

    queryset = Person.objects.select_related("user", "team").order_by("pk")
    serializer_class = PersonSerializer


class Apps(GrantViewSet[App]):
    """The OAuth clients that have registered."""

    queryset = App.objects.order_by("pk")
    serializer_class = AppSerializer

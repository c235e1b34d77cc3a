"""The settings of the whole install, as one document."""

from collections.abc import Sequence

from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.backoffice import roles
from balancer.models import (
    AuditSettings,
    CacheSettings,
    PolicySettings,
    RankingSettings,
    RoutingSettings,
    SignInSettings,
)
from balancer.models.settings import Singleton
from mcpapi.management.access import require
from mcpapi.management.base import ManagementView
from mcpapi.management.policies import PolicySettingsSerializer
from mcpapi.management.serializing import RowSerializer, StrictSerializer, StringList, confirm_move_field
from providers.validators import validate_key

_SECTIONS: dict[str, type[Singleton]] = {
    "routing": RoutingSettings,
    "cache": CacheSettings,
    "ranking": RankingSettings,
    "audit": AuditSettings,
    "policy": PolicySettings,
    "sso": SignInSettings,
}


class RoutingSettingsSerializer(RowSerializer[RoutingSettings]):
    class Meta:
        model = RoutingSettings
        exclude = ["id"]


class CacheSettingsSerializer(RowSerializer[CacheSettings]):
    class Meta:
        model = CacheSettings
        exclude = ["id"]


class RankingSettingsSerializer(RowSerializer[RankingSettings]):
    """Only a superuser or an admin token may set `model`, `url`, `key` or `trusted`."""

    key = serializers.CharField(
        write_only=True,
        required=False,
        allow_blank=True,
        validators=[validate_key],
        help_text="The service's key. It is stored encrypted and never shown. An empty one removes it.",
    )
    confirm_move = confirm_move_field()
    has_key = serializers.SerializerMethodField()

    class Meta:
        model = RankingSettings
        exclude = ["id", "key_sealed"]

    def get_has_key(self, row: RankingSettings) -> bool:
        return bool(row.key_sealed)


class AuditSettingsSerializer(RowSerializer[AuditSettings]):
    class Meta:
        model = AuditSettings
        exclude = ["id"]


def _pairs(help_text: str) -> serializers.ListField:
    pair = StringList(min_length=2, max_length=2)
    return serializers.ListField(child=pair, required=False, help_text=help_text)


class SignInSettingsSerializer(RowSerializer[SignInSettings]):
    allowed_groups = StringList(required=False)
    roles = _pairs("Each is a group at the issuer and the role that it gives.")
    teams = _pairs("Each is a group at the issuer and its team. The first that fits wins.")

    class Meta:
        model = SignInSettings
        exclude = ["id"]


class SettingsSerializer(StrictSerializer):
    routing = RoutingSettingsSerializer(required=False)
    cache = CacheSettingsSerializer(required=False)
    ranking = RankingSettingsSerializer(required=False)
    audit = AuditSettingsSerializer(required=False)
    policy = PolicySettingsSerializer(required=False)
    sso = SignInSettingsSerializer(required=False)


class Settings(ManagementView):
    serializer_class: type[serializers.BaseSerializer[object]] = SettingsSerializer

    def needs(self) -> Sequence[str]:
        return [roles.permission("view", model) for model in _SECTIONS.values()]

    def get(self, request: Request) -> Response:
        """The routing, cache, ranking, audit and sign-in settings, and the install's policy."""
        rows = {name: model.load() for name, model in _SECTIONS.items()}
        return Response(SettingsSerializer(rows, context={"request": request}).data)

    @transaction.atomic
    def patch(self, request: Request) -> Response:
        """Change the fields given, all or none. Each section takes its own permission."""
        given = [name for name in _SECTIONS if name in request.data]
        require(request, *(roles.permission("change", _SECTIONS[name]) for name in given or ["routing"]))
        for name in given:  # each row is written whole, so it is locked first
            list(_SECTIONS[name]._default_manager.select_for_update())
        for name, fields in self.checked(SettingsSerializer, request.data).items():
            row = _SECTIONS[name].load()
            for field, value in fields.items():
                setattr(row, field, value)
            row.save()
        return self.get(request)

"""Providers, their breakers, and the scenes that order them."""

from asgiref.sync import async_to_sync
from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.backoffice import roles
from balancer.core.callers import Caller
from balancer.models import Breaker, Scene
from balancer.models.client import CONSOLE
from balancer.trial import trial_config, try_provider
from mcpapi.management.access import access_of, require
from mcpapi.management.base import ListViewSet, NamedViewSet
from mcpapi.management.serializing import ConditionSerializer, RowSerializer, StrictSerializer, confirm_move_field
from providers.models import ApiKey, Provider
from providers.registry import ADAPTERS
from providers.validators import validate_proxy


class ProviderSerializer(RowSerializer[Provider]):
    kind = serializers.CharField(max_length=64, help_text=f"One of: {', '.join(ADAPTERS)}.")
    proxy = serializers.CharField(
        write_only=True,
        required=False,
        allow_blank=True,
        max_length=1000,
        validators=[validate_proxy],
        help_text="An HTTP or SOCKS URL. It may hold a password, so it is never shown.",
    )
    confirm_move = confirm_move_field()
    has_proxy = serializers.SerializerMethodField()
    condition = ConditionSerializer(read_only=True)
    options = serializers.DictField(required=False, help_text="Settings that only this kind has.")
    request = serializers.DictField(required=False, help_text="For the kind http, and on top of a preset's own.")
    response = serializers.DictField(required=False, help_text="For the kind http, and on top of a preset's own.")

    class Meta:
        model = Provider
        exclude = ["id", "proxy_sealed"]

    def get_has_proxy(self, provider: Provider) -> bool:
        return bool(provider.proxy_sealed)


class TrySerializer(StrictSerializer):
    query = serializers.CharField(max_length=2000)


class TrialSerializer(StrictSerializer):
    request = serializers.CharField(help_text="What was sent, less its headers and key.")
    status = serializers.IntegerField(allow_null=True)
    raw = serializers.CharField(help_text="The start of the reply as it came, less any key.")
    results = serializers.ListField(child=serializers.DictField())
    error = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField(), help_text="Declared paths that match nothing.")


class Providers(NamedViewSet[Provider]):
    """Providers, by name. Changing where calls are sent, or clearing `private`, requires permission to manage keys."""

    queryset = Provider.objects.order_by("pk")
    serializer_class = ProviderSerializer

    @extend_schema(request=TrySerializer, responses=TrialSerializer)
    @action(methods=["post"], detail=True, url_path="try")
    def try_once(self, request: Request, name: str) -> Response:
        """Make one search, and give the raw reply beside the results. It takes the permission to manage keys."""
        require(request, roles.permission("change", ApiKey))
        query, access = self.checked(TrySerializer, request.data)["query"], access_of(request)
        caller = Caller(access.gateway.clients.named(CONSOLE), "try", str(request.user), address=access.address)
        trial = async_to_sync(try_provider)(access.gateway, caller, trial_config(self.get_object()), query)
        results = trial.reply.body()["results"] if trial.reply else []
        return Response(TrialSerializer({**vars(trial), "results": results}).data)

    def perform_destroy(self, instance: Provider) -> None:
        if instance.keys.exists():  # its keys are deleted with it; the admin site requires the same permission
            require(self.request, roles.permission("delete", ApiKey))
        instance.delete()


class BreakerSerializer(serializers.ModelSerializer[Breaker]):
    provider = serializers.CharField(source="provider.name", read_only=True)
    condition = ConditionSerializer(read_only=True)

    class Meta:
        model = Breaker
        read_only_fields = ["key", "held", "state", "reason", "until", "standing", "standing_reason", "standing_until"]
        fields = ["id", "provider", "condition", *read_only_fields]


class Breakers(mixins.RetrieveModelMixin, ListViewSet[Breaker]):
    """One breaker for each key, and one whose `key` is null for each provider."""

    queryset = Breaker.objects.select_related("provider").prefetch_related("key").order_by("pk")
    serializer_class = BreakerSerializer

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    @transaction.atomic
    def reset(self, request: Request, pk: str) -> Response:
        """Close the breaker, end a hold, and forget that the key was rejected or spent."""
        (breaker := self.get_object()).reset()
        return Response(self.get_serializer(breaker).data)

    @extend_schema(request=None)
    @action(methods=["post"], detail=True)
    @transaction.atomic
    def hold(self, request: Request, pk: str) -> Response:
        """Hold the breaker open: no call goes out until it is reset."""
        (breaker := self.get_object()).hold_open()
        return Response(self.get_serializer(breaker).data)


class SceneSerializer(RowSerializer[Scene]):
    class Meta:
        model = Scene
        exclude = ["id"]


class Scenes(NamedViewSet[Scene]):
    """The orders of providers that mode `smart` uses, by name."""

    queryset = Scene.objects.order_by("pk")
    serializer_class = SceneSerializer

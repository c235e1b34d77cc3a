"""Provider keys. The API accepts whole keys, but only ever returns them masked."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.backoffice import roles
from balancer.backoffice.jobs.checks import check_keys
from balancer.core.errors import ErrorCode, SearchError
from balancer.storage.loading import provider_config
from mcpapi.management.access import require
from mcpapi.management.base import EditableViewSet
from mcpapi.management.pages import PageQuery
from mcpapi.management.serializing import ConditionSerializer, RowSerializer, StrictSerializer
from providers.errors import ProviderError
from providers.keys import mask, split_keys
from providers.models import ApiKey, Provider
from providers.stray_keys import refuse_stray_keys
from providers.validators import demo_refuses

MAX_KEYS_A_PASTE = 1000  # they are stored in one transaction, which searches wait for

_SETTINGS = ["label", "enabled", "account", "rate_limit", "monthly_limit", "free_credits"]


class KeySerializer(RowSerializer[ApiKey]):
    provider = serializers.CharField(source="provider.name", read_only=True)
    state = serializers.CharField(
        source="breaker.standing",
        read_only=True,
        help_text="What the provider last said of it: its breaker's `standing`.",
    )
    condition = ConditionSerializer(read_only=True)

    class Meta:
        model = ApiKey
        fields = ["id", "provider", "mask", "state", "condition", *_SETTINGS, "source", "created_at"]


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]})
class PastedKeys(serializers.Field[list[str], Any, None, Any]):
    def to_internal_value(self, data: Any) -> list[str]:
        parts = data if isinstance(data, list) else [data]
        if not all(isinstance(part, str) for part in parts):
            raise serializers.ValidationError("must be text, or a list of texts")
        try:
            keys = split_keys("\n".join(parts))
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None
        if not 0 < len(keys) <= MAX_KEYS_A_PASTE:
            raise serializers.ValidationError(f"must hold from 1 to {MAX_KEYS_A_PASTE:,} keys")
        if demo_refuses(keys):
            raise serializers.ValidationError("the demo takes only made-up keys with the word simulated in them")
        return keys


class NewKeysSerializer(StrictSerializer, serializers.ModelSerializer[ApiKey]):
    provider = serializers.CharField(max_length=64, help_text="Its name. A built-in kind is set up if need be.")
    keys = PastedKeys(write_only=True, help_text="One key or many, with any separator.")
    any_prefix = serializers.BooleanField(
        default=False, help_text="Also take keys that lack the vendor's usual prefix, as a relay's may."
    )

    class Meta:
        model = ApiKey
        fields = ["provider", "keys", "any_prefix", *_SETTINGS]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        refuse_stray_keys(attrs.get("label", ""), attrs.get("account", ""), attrs["keys"])
        return attrs


class DoubtfulKeySerializer(StrictSerializer):
    mask = serializers.CharField()
    looks_like = serializers.CharField()


class AddedKeysSerializer(StrictSerializer):
    added = KeySerializer(many=True)
    doubled = serializers.IntegerField(help_text="How many were there already.")
    doubtful = DoubtfulKeySerializer(
        many=True, help_text="Held back, since they look like another provider's or lack this one's prefix."
    )


class KeyCheckSerializer(StrictSerializer):
    outcome = serializers.CharField(help_text="`ok`, or how the call failed, such as `invalid`.")
    detail = serializers.CharField(allow_blank=True)
    remaining = serializers.FloatField(allow_null=True, help_text="Credits left, if the provider says.")


class KeyQuery(PageQuery):
    provider = serializers.CharField(required=False)


class Keys(EditableViewSet[ApiKey]):
    """Provider keys. A stored key cannot be read or altered: add the new one and delete the old."""

    queryset = ApiKey.objects.select_related("provider", "breaker").order_by("pk")
    serializer_class = KeySerializer
    query_serializer = KeyQuery

    def filter_queryset(self, queryset: QuerySet[ApiKey]) -> QuerySet[ApiKey]:  # type: ignore[override]
        name = self.action == "list" and self.query.get("provider")
        return queryset.filter(provider__name=name) if name else queryset

    @extend_schema(request=NewKeysSerializer, responses={200: AddedKeysSerializer, 201: AddedKeysSerializer})
    def create(self, request: Request) -> Response:
        """Add keys. The status is 201 if any was new."""
        fields = self.checked(NewKeysSerializer, request.data)
        try:
            provider = Provider.for_keys(fields.pop("provider"))
        except ValueError as error:
            raise SearchError.bad_input("provider", str(error)) from None
        if not provider.pk:
            require(request, roles.permission("add", Provider))
        keys, any_prefix = fields.pop("keys"), fields.pop("any_prefix")
        odd = [] if any_prefix else list(filter(provider.lacks_prefix, keys))
        result = provider.add_keys([key for key in keys if key not in odd], source="API", **fields)
        result.doubtful += [(mask(key), "another service (send any_prefix to add it)") for key in odd]
        doubtful = [{"mask": shown, "looks_like": owner} for shown, owner in result.doubtful]
        body = AddedKeysSerializer({"added": result.added, "doubled": result.doubled, "doubtful": doubtful}).data
        return Response(body, 201 if result.added else 200)

    @extend_schema(request=None, responses=KeyCheckSerializer)
    @action(methods=["post"], detail=True)
    def check(self, request: Request, pk: str) -> Response:
        """Ask the provider's free usage endpoint about the key, and store what it says."""
        key = self.get_object()
        adapter = key.provider.adapter
        if not adapter or adapter.check_interval is None:
            raise SearchError(
                409, ErrorCode.CANNOT_CHECK, f"{key.provider} has no free usage endpoint. Try a search instead."
            )
        provider = provider_config(key.provider, adapter)
        if not (asked := [(provider, each) for each in provider.keys if each.id == key.pk and provider.enabled]):
            raise SearchError(409, ErrorCode.CANNOT_CHECK, "The key or its provider is switched off.")
        result = check_keys(asked, on_request=True)[0].result
        if isinstance(result, ProviderError):
            return Response({"outcome": result.outcome, "detail": result.message, "remaining": None})
        return Response({"outcome": "ok", "detail": "", "remaining": result.remaining})

"""The management routes of Go Bowen and web-search-mcp."""

from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.backoffice import roles
from balancer.backoffice.history import record_event
from balancer.cache.shared import clear_cache
from balancer.models import CacheSettings
from mcpapi.management.base import ManagementView
from mcpapi.management.keys import Keys, KeySerializer
from mcpapi.management.serializing import StrictSerializer
from providers.models import ApiKey, Provider


class AllKeysSerializer(StrictSerializer):
    keys = KeySerializer(many=True)


class DoneSerializer(StrictSerializer):
    status = serializers.CharField()


class SwitchedSerializer(DoneSerializer):
    provider = serializers.CharField()
    enabled = serializers.BooleanField()


@extend_schema_field({"type": ["string", "array", "null"], "items": {"type": "string"}})
class Models(serializers.JSONField):
    pass


class GatewaySerializer(StrictSerializer):
    name = serializers.CharField()
    kind = serializers.CharField()
    enabled = serializers.BooleanField()
    baseURL = serializers.CharField()
    apiKey = serializers.CharField(help_text="The mask of its first key that is switched on.")
    model = Models(help_text="An LLM gateway's model, or its list of them.")
    format = serializers.CharField(allow_null=True)
    timeoutMs = serializers.IntegerField()
    priority = serializers.IntegerField()


class GatewaysSerializer(StrictSerializer):
    providers = GatewaySerializer(many=True)


class AllKeys(ManagementView):
    permissions = [roles.permission("view", ApiKey)]

    @extend_schema(responses=AllKeysSerializer)
    def get(self, request: Request) -> Response:
        """Every key, masked."""
        return Response(AllKeysSerializer({"keys": Keys().get_queryset()}).data)


class Switch(ManagementView):
    permissions = [roles.permission("change", Provider)]
    enabled = True

    @extend_schema(request=None, responses=SwitchedSerializer)
    @transaction.atomic
    def put(self, request: Request, name: str) -> Response:
        """Switch a provider on or off."""
        provider = get_object_or_404(Provider, name=name)
        provider.enabled = self.enabled
        provider.save(update_fields=["enabled"])
        return Response({"status": "ok", "provider": name, "enabled": self.enabled})


class ClearCache(ManagementView):
    permissions = [roles.CLEAR_CACHE]

    @extend_schema(request=None, responses=DoneSerializer)
    def post(self, request: Request) -> Response:
        """Empty the cache of every process."""
        clear_cache()
        record_event("clear_cache", CacheSettings)
        return Response({"status": "ok"})


class Gateways(ManagementView):
    permissions = [roles.permission("view", Provider), roles.permission("view", ApiKey)]

    @extend_schema(responses=GatewaysSerializer)
    def get(self, request: Request) -> Response:
        """The providers that an operator has set up, in the order they are tried, with masked keys."""
        rows = Provider.objects.prefetch_related("keys")
        return Response(
            {"providers": [_described(row) for row in rows if row.adapter and row.adapter.role == "vendor"]}
        )


def _described(row: Provider) -> dict[str, Any]:
    assert row.adapter
    models = row.options.get("models")
    return {
        "name": row.name,
        "kind": row.kind,
        "enabled": row.enabled,
        "baseURL": row.base_url or row.adapter.base_url,
        "apiKey": next((key.mask for key in row.keys.all() if key.enabled), ""),
        "model": [str(each) for each in models] if isinstance(models, list) else str(models) if models else None,
        "format": str(row.options.get("format") or "chat") if row.kind == "llm" else None,
        "timeoutMs": round((row.timeout or row.adapter.timeout) * 1000),
        "priority": row.priority,
    }

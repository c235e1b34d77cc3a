"""Recordings."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from balancer.backoffice import roles
from balancer.backoffice.recordings import MEDIA_TYPE, delete_recording, download
from balancer.models import Recording, SearchLog
from mcpapi.management.base import ListViewSet
from mcpapi.management.pages import PageQuery


class RecordingQuery(PageQuery):
    client = serializers.CharField(required=False)
    name = serializers.CharField(required=False)


class RecordingSerializer(serializers.ModelSerializer[Recording]):
    class Meta:
        model = Recording
        fields = read_only_fields = ("id", "client", "name", "call_count", "size", "changed_at")


class Recordings(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ListViewSet[Recording]):
    """Recordings. They hold queries, so access requires permission to view the audit."""

    queryset = Recording.objects.order_by("pk")
    serializer_class = RecordingSerializer
    query_serializer = RecordingQuery

    def needs(self) -> Sequence[str]:
        deleting = [roles.permission("delete", Recording)] if self.action == "destroy" else []
        return [roles.permission("view", SearchLog), *deleting]

    def filter_queryset(self, queryset: QuerySet[Recording]) -> QuerySet[Recording]:  # type: ignore[override]
        return queryset.filter(**{name: self.query[name] for name in ("client", "name") if name in self.query})

    def perform_destroy(self, instance: Recording) -> None:
        delete_recording(instance)

    @extend_schema(responses={(200, MEDIA_TYPE): OpenApiTypes.BINARY})
    @action(detail=True)
    def export(self, request: Request, pk: str) -> HttpResponse:
        """The recording as a file for BOWEN_REPLAY. The export is recorded in the history."""
        return download(self.get_object())

"""The audit."""

from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.http import Http404, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.audit.rows import COLUMNS
from balancer.backoffice.export import FORMATS, Values, export_response, page_after, page_forward
from balancer.backoffice.filters import filter_searches
from balancer.backoffice.sealing.chain import current_chain, seal
from balancer.backoffice.sealing.signing import BadKey
from balancer.core.errors import ErrorCode, SearchError
from balancer.models import SearchLog
from mcpapi.management.base import ListViewSet
from mcpapi.management.pages import PageQuery, Pages
from mcpapi.management.serializing import StrictSerializer, StringList

_EPOCH, _TICK = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_SECONDS_TO_SEAL = 2


class SearchFilters(StrictSerializer):
    since = serializers.DateTimeField(required=False, help_text="From this time or date on. UTC unless it says.")
    until = serializers.DateTimeField(required=False, help_text="Before this time or date.")
    client = serializers.CharField(required=False)
    end_user = serializers.CharField(required=False, help_text="The value of X-Bowen-User.")
    run = serializers.CharField(required=False, help_text="The value of X-Bowen-Run.")
    provider = serializers.CharField(required=False, max_length=200, help_text="Any that saw the query or served it.")
    outcome = serializers.ChoiceField(SearchLog.Outcome.values, required=False)
    policy = serializers.BooleanField(required=False, help_text="true keeps the calls that a policy's rule applied to.")
    text = serializers.CharField(
        required=False, max_length=4000, help_text="Part of a query, the whole of a hashed one, or a search's id."
    )


class SearchQuery(SearchFilters, PageQuery):
    cursor = serializers.RegexField(r"^[0-9]{1,17}_[0-9a-f]{32}$", required=False, help_text="Taken from `next`.")
    after = serializers.RegexField(
        r"^[0-9]{1,18}$",
        required=False,
        allow_blank=True,
        help_text="Reads forward, and skips no row that was committed late. Start at 0, then pass the reply's `after`.",
    )


class SearchPages(Pages):
    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        described = super().get_paginated_response_schema(schema)
        described["properties"]["after"] = {"type": "string", "description": "When reading forward: where to go on."}
        return described


class ExportQuery(SearchFilters):
    format = serializers.ChoiceField(list(FORMATS), default="csv")


class SearchLogSerializer(serializers.ModelSerializer[SearchLog]):
    """One search or reading call."""

    options = serializers.DictField(read_only=True, help_text="The other fields that the caller set.")
    called = StringList(read_only=True, help_text="All who saw the query.")
    attempts = serializers.ListField(child=serializers.DictField(), read_only=True)
    urls = StringList(read_only=True)

    class Meta:
        model = SearchLog
        fields = COLUMNS
        read_only_fields = COLUMNS


class Searches(ListViewSet[SearchLog]):
    """The audit, newest first. It takes the auditor's role, a superuser or an admin token."""

    queryset = SearchLog.objects.all()
    serializer_class = SearchLogSerializer
    query_serializer = SearchQuery
    pagination_class = SearchPages
    lookup_value_regex = r"[0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}"

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        filters, pages = dict(self.query), Pages()
        cursor, limit = filters.pop("cursor", None), filters.pop("limit")
        after = filters.pop("after", "")
        if "after" in request.query_params:  # a job's first run may have it empty
            if cursor:
                raise serializers.ValidationError({"after": "Give either this or `cursor`."})
            return self._forward(request, filters, int(after or 0), limit)
        rows = page_after(filter_searches(**filters), _position(cursor) if cursor else None, limit + 1)
        page = pages.cut(rows, limit, request, _cursor)
        return pages.get_paginated_response(self.get_serializer(page, many=True).data)

    def _forward(self, request: Request, filters: dict[str, Any], after: int, limit: int) -> Response:
        try:
            seal(_SECONDS_TO_SEAL)  # add new rows to the audit chain, in case no scheduler is running
        except BadKey as error:
            raise SearchError(503, ErrorCode.AUDIT_UNAVAILABLE, str(error)) from None
        if after > (last := current_chain().entries):
            raise serializers.ValidationError({"after": "This is past the audit's end. After a restore, start at 0."})
        rows, pages = page_forward(filter_searches(**filters), after, last, limit + 1), Pages()
        page = pages.cut(rows, limit, request, lambda row: str(row["position"]), "after")
        response = pages.get_paginated_response(self.get_serializer(page, many=True).data)
        response.data["after"] = str(page[-1]["position"] if pages.next else last)
        return response

    def retrieve(self, request: Request, pk: str) -> Response:
        """One row, by the `id` in its reply."""
        if not (rows := page_after(SearchLog.objects.filter(pk=pk), None, 1)):
            raise Http404
        return Response(self.get_serializer(rows[0]).data)

    @extend_schema(
        parameters=[ExportQuery],
        responses={(200, media_type.partition(";")[0]): OpenApiTypes.BINARY for media_type in FORMATS.values()},
    )
    @action(detail=False, query_serializer=ExportQuery)
    def export(self, request: Request) -> StreamingHttpResponse:
        """Stream every matching row as CSV or JSON Lines. The export is recorded in the history."""
        filters = dict(self.query)
        format = filters.pop("format")
        return export_response(filter_searches(**filters), format, request.user, filters)


def _cursor(row: Values) -> str:
    return f"{(row['created_at'] - _EPOCH) // _TICK}_{row['id'].hex}"


def _position(cursor: str) -> Values:
    ticks, _, identifier = cursor.partition("_")
    return {"created_at": _EPOCH + int(ticks) * _TICK, "id": UUID(identifier)}

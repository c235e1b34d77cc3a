"""Lists come in pages of `{next, results}`. A cursor names the last row seen, so new rows shift nothing."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.conf import settings
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from mcpapi.management.serializing import StrictSerializer

T = TypeVar("T")


class PageQuery(StrictSerializer):
    cursor = serializers.RegexField(r"^[0-9]{1,18}$", required=False, help_text="Taken from `next`.")
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100, help_text="Rows a page.")


class Pages(BasePagination):
    """Pages a list by primary key, in the direction of the view's queryset."""

    next: str | None = None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        if cursor := view.query.get("cursor"):
            queryset = queryset.filter(**{"pk__lt" if "-pk" in queryset.query.order_by else "pk__gt": cursor})
        limit = view.query["limit"]
        return self.cut(list(queryset[: limit + 1]), limit, request, lambda row: str(row.pk))

    def cut(
        self, rows: Sequence[T], limit: int, request: Request, cursor_of: Callable[[T], str], name: str = "cursor"
    ) -> list[T]:
        """Returns the first `limit` rows, and sets `next` if there are more. Pass up to `limit + 1` rows."""
        if len(rows) > limit:
            base = settings.BOWEN_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
            self.next = replace_query_param(base + request.get_full_path_info(), name, cursor_of(rows[limit - 1]))
        return list(rows[:limit])

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {"next": {"type": ["string", "null"]}, "results": schema}
        return {"type": "object", "required": list(properties), "properties": properties}

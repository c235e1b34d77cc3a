"""Usage, statistics, spend and the change history. None of them contains a search query."""

from collections.abc import Mapping
from datetime import UTC, datetime, time
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from balancer.backoffice import roles, spend
from balancer.backoffice.history_names import HistoryNames
from balancer.backoffice.rollups import SPANS, stats
from balancer.models import Change, SearchLog, Usage
from balancer.models.usage_owners import UsageOwner, usage_owners
from mcpapi.management.access import require
from mcpapi.management.base import ListViewSet, ManagementView
from mcpapi.management.pages import PageQuery
from mcpapi.management.serializing import StrictSerializer


class UsageSerializer(serializers.ModelSerializer[Usage]):
    unit = serializers.CharField(
        read_only=True, help_text="credits, dollars, searches, or run for the searches of a run."
    )
    subject = serializers.SerializerMethodField(
        help_text="The key, account, client, person or team; null if it was deleted."
    )
    deleted_subject = serializers.SerializerMethodField(help_text="Its last name if it was deleted, and else null.")
    amount = serializers.FloatField(read_only=True)

    class Meta:
        model = Usage
        fields = read_only_fields = ["unit", "subject", "deleted_subject", "scope", "period", "amount", "updated_at"]

    def get_subject(self, row: Usage) -> str | None:
        owner = self._subjects.get(row.owner_id)
        return owner.name if owner and not owner.deleted else None

    def get_deleted_subject(self, row: Usage) -> str | None:
        owner = self._subjects.get(row.owner_id)
        return owner.name if owner and owner.deleted else None

    @cached_property
    def _subjects(self) -> Mapping[str, UsageOwner]:
        return {"": UsageOwner("all clients", deleted=False)} | usage_owners()


class UsageQuery(PageQuery):
    unit = serializers.ChoiceField(["credits", "dollars", "searches", "run"], required=False)
    period = serializers.CharField(required=False, help_text="A month such as 2026-03, or a day such as 2026-03-02.")


class Usages(ListViewSet[Usage]):
    """What each key, account, client and run has consumed in each period, newest first."""

    queryset = Usage.objects.order_by("-pk")
    serializer_class = UsageSerializer
    query_serializer = UsageQuery

    def filter_queryset(self, queryset: QuerySet[Usage]) -> QuerySet[Usage]:  # type: ignore[override]
        lookups = {"scope__startswith": self.query.get("unit"), "period": self.query.get("period")}
        return queryset.filter(**{name: value for name, value in lookups.items() if value})


class FiguresSerializer(StrictSerializer):
    searches = serializers.IntegerField()
    served = serializers.IntegerField()
    failed = serializers.IntegerField()
    success = serializers.FloatField(allow_null=True, help_text="served / (served + failed)")
    p50 = serializers.IntegerField(allow_null=True, help_text="Milliseconds, within 5%.")
    p95 = serializers.IntegerField(allow_null=True, help_text="Milliseconds, within 5%.")
    cache_hits = serializers.IntegerField()
    spend = serializers.FloatField(help_text="US dollars.")
    saved = serializers.FloatField(help_text="What the cache hits would have cost.")


class BucketSerializer(StrictSerializer):
    start = serializers.DateTimeField()
    figures = FiguresSerializer(source="aggregates")


class StatsSerializer(StrictSerializer):
    span = serializers.CharField()
    totals = FiguresSerializer()
    buckets = BucketSerializer(many=True)
    by_provider = serializers.DictField(child=FiguresSerializer())
    by_client = serializers.DictField(child=FiguresSerializer())


class LineSerializer(StrictSerializer):
    month = serializers.CharField()
    name = serializers.CharField(help_text="Empty for the calls that have no team or end user.")
    searches = serializers.IntegerField()
    served = serializers.IntegerField()
    failed = serializers.IntegerField()
    cache_hits = serializers.IntegerField()
    spend = serializers.FloatField(help_text="US dollars.")
    saved = serializers.FloatField()


class ReportSerializer(StrictSerializer):
    by = serializers.CharField()
    totals = LineSerializer(source="total")
    months = LineSerializer(many=True, help_text="Each month's total, newest first.")
    rows = LineSerializer(many=True, source="lines")


class DayParameter(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        moment = super().to_internal_value(value)
        if moment.astimezone(UTC).time() != time():
            raise serializers.ValidationError("must be a date, such as 2026-03-01: the figures are kept by UTC day")
        return moment


class StatsQuery(StrictSerializer):
    span = serializers.ChoiceField(list(SPANS), default="day")
    since = DayParameter(required=False, help_text="From this UTC date on.")
    until = DayParameter(required=False, help_text="Before this UTC date.")
    by = serializers.ChoiceField(spend.GROUPINGS, required=False, help_text="`end_user` takes the audit's permission.")
    format = serializers.ChoiceField(["json", "csv"], default="json")


_EITHER = PolymorphicProxySerializer("StatsOrReport", [StatsSerializer, ReportSerializer], None)


class StatsView(ManagementView):
    permissions = [roles.VIEW_DASHBOARD]
    query_serializer = StatsQuery

    @extend_schema(parameters=[StatsQuery], responses={200: _EITHER, (200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> HttpResponseBase:
        """The dashboard's figures: 24 hours for a day, and 7 or 30 UTC days for a week or a month.

        With `since`, `until`, `by` or as CSV, it gives a row for each month and team, or whatever `by` names.
        """
        query, as_csv = self.query, self.query["format"] == "csv"
        if not (as_csv or query.keys() & {"since", "until", "by"}):
            return Response(StatsSerializer(stats(query["span"])).data)
        if query.get("by") == "end_user":
            require(request, roles.permission("view", SearchLog))
        made = spend.report(query.get("by", "team"), query.get("since"), query.get("until"))
        return spend.as_csv(made) if as_csv else Response(ReportSerializer(made).data)


class DetailSerializer(StrictSerializer):
    field = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class ChangeSerializer(StrictSerializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField(source="timestamp")
    who = serializers.CharField()
    address = serializers.CharField(source="remote_addr", allow_null=True)
    event = serializers.CharField()
    kind = serializers.CharField(source="content_type.model")
    subject = serializers.CharField(source="object_repr")
    details = serializers.SerializerMethodField()

    @extend_schema_field(DetailSerializer(many=True))
    def get_details(self, change: Change) -> list[dict[str, str]]:
        return [
            {"field": field, "before": before, "after": after} for field, before, after in self._names.details(change)
        ]

    @cached_property
    def _names(self) -> HistoryNames:
        return HistoryNames()


class HistoryViewSet(ListViewSet[Change]):
    """Who changed, exported or erased what, newest first."""

    queryset = Change.objects.select_related("content_type").order_by("-pk")
    serializer_class = ChangeSerializer

"""What every management view shares."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any, ClassVar, NoReturn

import structlog
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import IntegrityError, InterfaceError, OperationalError, connection, models, transaction
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from balancer.backoffice import roles
from balancer.backoffice.history import acting_as
from balancer.core.errors import ErrorCode, SearchError
from mcpapi.asgi import body_too_large, method_not_allowed
from mcpapi.management.access import LoginAuthentication, MayManage, TokenAuthentication, access_of
from mcpapi.management.formats import FirstOfEach, JsonRenderer, StorableJsonParser
from mcpapi.management.pages import PageQuery, Pages
from mcpapi.management.serializing import M, StrictSerializer

NAME = r"[\w.-]+"
NUMBER = r"[0-9]{1,18}"

_ACTIONS = {"create": "add", "destroy": "delete"}

log = structlog.get_logger(__name__)


class ManagementView(APIView):
    authentication_classes = (TokenAuthentication, LoginAuthentication)
    permission_classes: Sequence[Any] = (MayManage,)
    parser_classes = (StorableJsonParser,)
    renderer_classes: Sequence[Any] = (JsonRenderer,)
    content_negotiation_class = FirstOfEach
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    permissions: ClassVar[Sequence[str]]
    query_serializer: ClassVar[type[StrictSerializer]] = StrictSerializer

    def needs(self) -> Sequence[str]:
        """The permissions that this request requires."""
        return self.permissions

    @cached_property
    def query(self) -> dict[str, Any]:
        return self.checked(self.query_serializer, {name: text for name, text in self.request.GET.items() if text})

    def checked(self, serializer: type[StrictSerializer], data: Any) -> dict[str, Any]:
        given = serializer(data=data, context={"request": self.request})
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._until_answered:
            response = super().dispatch(request, *args, **kwargs)
        response["Cache-Control"] = "no-store"
        return response

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if request.method not in self.allowed_methods:
            raise method_not_allowed(*self.allowed_methods)
        super().initial(request, *args, **kwargs)
        self._until_answered.enter_context(acting_as(request.user, access_of(request).address))

    def handle_exception(self, exc: Exception) -> Response:
        error = _as_search_error(exc)
        self.request.accepted_renderer = JsonRenderer()
        self.request.accepted_media_type = JsonRenderer.media_type
        return Response(error.body(), error.status, headers=error.headers())


@extend_schema(exclude=True)
class NoSuchRoute(ManagementView):
    permission_classes = ()

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> NoReturn:
        TokenAuthentication().authenticate(request)
        raise SearchError(404, ErrorCode.NOT_FOUND, "There is no such route. /api/docs lists them.")


class ListViewSet(ManagementView, mixins.ListModelMixin, GenericViewSet[M]):
    """A list of one model's rows. Requires the model's view, add, change or delete permission, as the action needs."""

    pagination_class = Pages
    lookup_value_regex = NUMBER
    query_serializer = PageQuery

    def needs(self) -> Sequence[str]:
        action = "view" if self.request.method in ("GET", "HEAD") else _ACTIONS.get(self.action, "change")
        return [roles.permission(action, self.get_queryset().model)]

    def get_queryset(self) -> models.QuerySet[M]:
        rows = super().get_queryset()
        # A save writes the whole row, so without the lock it could undo a change made meanwhile.
        return rows.select_for_update(of=["self"]) if connection.in_atomic_block else rows


class UpdatableViewSet(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, ListViewSet[M]):
    @transaction.atomic
    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().update(request, *args, **kwargs)


class EditableViewSet(mixins.DestroyModelMixin, UpdatableViewSet[M]):
    @transaction.atomic
    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().destroy(request, *args, **kwargs)


class NamedViewSet(mixins.CreateModelMixin, EditableViewSet[M]):
    lookup_field = "name"
    lookup_value_regex = NAME

    @transaction.atomic
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().create(request, *args, **kwargs)


def _as_search_error(error: Exception) -> SearchError:
    match error:
        case SearchError():
            return error
        case ValidationError():
            return _first_problem(error.detail)
        case Http404():
            return SearchError(404, ErrorCode.NOT_FOUND, "There is no such record.")
        case RequestDataTooBig():
            return body_too_large()
        case SuspiciousOperation():
            return SearchError.bad_input(None, "The request cannot be read.")
        case IntegrityError():
            return SearchError(409, ErrorCode.CONFLICT, "Someone else changed this at the same moment. Try again.")
        case OperationalError() | InterfaceError():
            log.warning("A management call found the database unavailable", cause=type(error).__name__)
            return SearchError(
                503, ErrorCode.DATABASE_UNAVAILABLE, "The database is unavailable. Try again.", retry_after=5
            )
    log.error("A management call crashed", exc_info=error)
    return SearchError(500, ErrorCode.INTERNAL_ERROR, "Bowen failed. Its log has the cause.")


def _first_problem(detail: object) -> SearchError:
    path = []
    while isinstance(detail, Mapping | list):
        name, detail = next(iter(detail.items())) if isinstance(detail, Mapping) else (None, detail[0])
        if isinstance(name, str) and name != api_settings.NON_FIELD_ERRORS_KEY:
            path.append(name)
    return SearchError.bad_input(".".join(path) or None, str(detail))

"""The OpenAPI schema and its page. They say nothing of this install, so they need no credential."""

from functools import cache
from typing import Any

from django.urls import get_script_prefix
from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularSwaggerView
from rest_framework.renderers import TemplateHTMLRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils import encoders, json

from mcpapi.management.base import ManagementView


@cache
def document() -> dict[str, Any]:
    with translation.override("en"):
        schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
        plain: dict[str, Any] = json.loads(json.dumps(schema, cls=encoders.JSONEncoder))  # resolves lazy text
    return plain


@extend_schema(exclude=True)
class Schema(ManagementView):
    permission_classes = ()

    def get(self, request: Request) -> Response:
        return Response(document() | {"servers": [{"url": get_script_prefix().rstrip("/") or "/"}]})


class Docs(ManagementView, SpectacularSwaggerView):
    permission_classes = ()
    renderer_classes = [TemplateHTMLRenderer]
    url_name = "api-schema"

"""What drf-spectacular cannot work out about the management views."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from mcpapi.rest.openapi.errors import Json, failures


class ManagementSchema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Json | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            statuses = [400, 401, 403, 503, *([404] if "{" in self.path else [])]
            operation["responses"] |= failures(statuses + ([] if self.method == "GET" else [409, 413]))
        return operation

    def get_override_parameters(self) -> list[Any]:
        view: Any = self.view
        return [view.query_serializer] if getattr(view, "action", "") == "list" else []

    def get_tags(self) -> list[str]:
        return super().get_tags() if self.path.startswith("/api/") else ["compatibility"]

    def get_operation_id(self) -> str:
        return ("" if self.path.startswith("/api/") else "compat_") + super().get_operation_id()


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "mcpapi.management.access.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> Json:
        description = "A client token. Management takes one made with `bowen token NAME --admin`."
        return {"type": "http", "scheme": "bearer", "description": description}


class LoginScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "mcpapi.management.access.LoginAuthentication"
    name = "login"

    def get_security_definition(self, auto_schema: AutoSchema) -> Json:
        description = "A login to the admin. Writes also need the bowen_csrf cookie's value as X-CSRFToken."
        return {"type": "apiKey", "in": "cookie", "name": "bowen_session", "description": description}

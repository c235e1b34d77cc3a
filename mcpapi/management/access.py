"""Who may manage: a member of staff who is logged in, or the holder of an admin token."""

from dataclasses import dataclass

from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from balancer.backoffice import roles
from balancer.core.errors import ErrorCode, SearchError
from balancer.models import Client
from balancer.people.known_tokens import is_a_persons
from mcpapi.auth.access import Access

_HOW = "Log in to the admin, or send an admin token as 'Authorization: Bearer <token>'."
_MAKE_ONE = "'bowen token NAME --admin' makes one."


@dataclass(frozen=True)
class TokenHolder:
    """Acts as `request.user` for a token. An admin token has every permission, and any other token none."""

    name: str
    is_superuser: bool
    is_authenticated = True

    def __str__(self) -> str:
        return f"token of {self.name}"

    @property
    def is_staff(self) -> bool:
        return self.is_superuser

    def has_perm(self, perm: str) -> bool:
        return self.is_superuser


def access_of(request: Request) -> Access:
    return Access.of(request.scope)  # type: ignore[attr-defined]


class TokenAuthentication(BaseAuthentication):
    """Gives DRF the holder of the request's token as its user."""

    def authenticate(self, request: Request) -> tuple[TokenHolder, None] | None:
        access = access_of(request)
        token = access.token()
        if token.lower() in ("", "basic"):  # a Basic password is meant for a proxy in front
            return None
        if is_a_persons(token) and not access.gateway.clients.holding(token, access.gateway.runtime.clock()):
            return TokenHolder("a person", False), None  # a person's token never grants management access
        client = access.stored_client(token, _HOW)
        return TokenHolder(client.name, client.is_admin), None


class LoginAuthentication(SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        try:
            super().enforce_csrf(request)
        except PermissionDenied:
            advice = "With a login, send the value of the bowen_csrf cookie as X-CSRFToken."
            raise SearchError(403, ErrorCode.CSRF_FAILED, advice) from None


class MayManage(BasePermission):
    """Staff who hold every permission that the view's `needs` names."""

    def has_permission(self, request: Request, view: APIView) -> bool:
        if not request.user:
            raise SearchError(401, ErrorCode.TOKEN_REQUIRED, f"{_HOW} {_MAKE_ONE}")
        if not request.user.is_staff:
            raise forbidden(f"This credential may not manage Bowen. {_HOW} {_MAKE_ONE}")
        require(request, *view.needs())  # type: ignore[attr-defined]
        return True


def require(request: Request, *permissions: str) -> None:
    for permission in permissions:
        if not request.user.has_perm(permission):
            raise forbidden(f"Your role lacks the permission {permission}.")


def require_may_touch(request: Request, client: Client, what: str) -> None:
    if not roles.may_touch_client(request.user, client):
        raise forbidden(f"{client} holds an admin token, so only a superuser may change {what}.")


def forbidden(message: str, field: str | None = None) -> SearchError:
    return SearchError(403, ErrorCode.FORBIDDEN, message, field=field)

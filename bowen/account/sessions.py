"""Ends a login when the issuer's last word on that person is too old. It holds for the admin and the API alike."""

import time

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin
from django.utils.functional import SimpleLazyObject

from balancer.models import Person, SignInSettings


def has_lapsed(user: User) -> bool:
    """Whether this user must go to the issuer again. A superuser's password works while the issuer is down."""
    if user.has_usable_password() and (user.is_superuser or not settings.BOWEN_OIDC_ISSUER):
        return False
    if not (person := Person.objects.filter(user=user).exclude(issuer="").first()):
        return False
    rules = SignInSettings.load().rules()
    if user.is_staff:
        confirmed_at, lasts = person.roles_confirmed_at, rules.role_age
    else:
        confirmed_at, lasts = person.signed_in_at, rules.max_age
    return not confirmed_at or confirmed_at.timestamp() + lasts <= time.time()


class LapsedLoginMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        request.user = SimpleLazyObject(lambda: _present_user(request))  # type: ignore[assignment]


def _present_user(request: HttpRequest) -> User | AnonymousUser:
    user = auth.get_user(request)
    return user if isinstance(user, User) and not has_lapsed(user) else AnonymousUser()

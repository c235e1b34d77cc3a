"""Asks the issuer about each person who gave Bowen a refresh token, well before their access would lapse."""

import time
from datetime import timedelta

import structlog
from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from balancer.backoffice.history import acting_as
from balancer.models import Renewal, SignInSettings
from balancer.people.issuer import BadToken, IssuerError
from balancer.people.renewal import renew
from balancer.people.sign_in import NotAdmitted

_SHARE_OF_ROLE_AGE = 1 / 4  # the rest of the time is for an outage at the issuer
_RETRY_AFTER = timedelta(minutes=5)
_SECONDS_A_RUN = 10

log = structlog.get_logger(__name__)


def renew_sign_ins() -> None:
    if not settings.BOWEN_OIDC_ISSUER:
        return
    row, stop_at = SignInSettings.load(), time.monotonic() + _SECONDS_A_RUN
    (_unused() if row.renew else Renewal.objects.all()).delete()
    interval = timedelta(seconds=row.rules().role_age * _SHARE_OF_ROLE_AGE)
    while time.monotonic() < stop_at and (renewal := _due(interval).first()):
        # Only one node may use the token: an issuer that rotates tokens takes a second use for theft.
        if Renewal.objects.filter(pk=renewal.pk, tried_at=renewal.tried_at).update(tried_at=timezone.now()):
            _renew(renewal)


def _unused() -> QuerySet[Renewal]:
    """The tokens of those who are switched off, or have no app, no personal token and no session left."""
    switched_off = Q(person__enabled=False) | Q(person__user__is_active=False)
    oldest_session = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    idle = Q(person__grants=None, person__user__last_login__lt=oldest_session)
    return Renewal.objects.filter(switched_off | idle | ~Q(person__issuer=settings.BOWEN_OIDC_ISSUER))


def _due(interval: timedelta) -> QuerySet[Renewal]:
    now = timezone.now()
    due = Renewal.objects.filter(
        person__roles_confirmed_at__lt=now - interval, tried_at__lt=now - min(interval, _RETRY_AFTER)
    )
    return due.select_related("person").order_by("tried_at")


def _renew(renewal: Renewal) -> None:
    try:
        with acting_as("single sign-on"):
            renew(renewal)
    except NotAdmitted:
        Renewal.objects.filter(pk=renewal.pk).delete()
    except (BadToken, IssuerError) as error:
        log.warning("A sign-in was not renewed", person=renewal.pk, cause=str(error))
        if isinstance(error, IssuerError) and error.code == "invalid_grant":
            Renewal.objects.filter(pk=renewal.pk, token_sealed=renewal.token_sealed).delete()

"""The login that the account and consent pages require."""

from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from balancer.backoffice.history import acting_as
from balancer.people.sign_in import NotAdmitted, person_of_user
from bowen.console.site import View, site


def for_a_person(view: View) -> View:
    """Calls the view with the person who is logged in, or sends the visitor to log in."""

    @never_cache
    @wraps(view)
    def with_person(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if not settings.BOWEN_PEOPLE:
            return site.refusal(request, 404, _("People have pages of their own once single sign-on or OAuth is on."))
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path() if request.method == "GET" else reverse("account"))
        with acting_as(request.user, request.META.get("REMOTE_ADDR", "")):
            try:
                person = person_of_user(request.user)
            except NotAdmitted as error:
                return site.refusal(request, 403, str(error))
            return view(request, person, **kwargs)

    return with_person

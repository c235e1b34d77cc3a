"""The password login form, shared by the admin and the account pages."""

from django import forms
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.utils.translation import gettext as _
from unfold.forms import AuthenticationForm

from balancer.models import SignInSettings


class LoginForm(AuthenticationForm):  # type: ignore[misc]
    def confirm_login_allowed(self, user: AbstractBaseUser) -> None:
        super().confirm_login_allowed(user)
        is_limited = settings.BOWEN_OIDC_CLIENT_ID and not SignInSettings.load().rules().passwords_for_all
        if is_limited and not getattr(user, "is_superuser", False):
            raise forms.ValidationError(_("Only superusers may log in with a password. Use single sign-on."))

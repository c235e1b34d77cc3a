"""The password login form, shared by the admin and the account pages."""

from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from unfold.forms import AuthenticationForm

from balancer.models import SignInSettings
from bowen.account.sessions import has_lapsed


class LoginForm(AuthenticationForm):  # type: ignore[misc]
    error_messages = auth_forms.AuthenticationForm.error_messages  # the admin's own ask for a staff account

    def confirm_login_allowed(self, user: User) -> None:
        """Users who are not staff have a page only where people have accounts."""
        if not user.is_active or not (user.is_staff or settings.BOWEN_PEOPLE):
            raise self.get_invalid_login_error()
        is_limited = settings.BOWEN_OIDC_CLIENT_ID and not SignInSettings.load().rules().passwords_for_all
        if is_limited and not user.is_superuser:
            raise forms.ValidationError(_("Only superusers may log in with a password. Use single sign-on."))
        if has_lapsed(user):
            raise forms.ValidationError(_("The issuer has not confirmed you lately. Use single sign-on."))

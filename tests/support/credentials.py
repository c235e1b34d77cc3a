"""Each kind of caller, as the headers that it sends."""

from django.contrib.auth.models import Group, Permission, User
from django.test import Client as Browser

from balancer.models import Client

CSRF = "c" * 32


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def admin_token(name="root"):
    return bearer(Client.objects.create(name=name, is_admin=True).issue_token())


def login(role, *, permissions=(), is_staff=True):
    """A new user with this role, or a superuser, logged in. The headers pass the CSRF check."""
    name = f"{role}-{User.objects.count()}"
    user = User.objects.create(username=name, is_staff=is_staff, is_superuser=role == "superuser")
    user.groups.set(Group.objects.filter(name=role))
    user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
    browser = Browser()
    browser.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return {"Cookie": f"bowen_session={browser.cookies['bowen_session'].value}; bowen_csrf={CSRF}", "X-CSRFToken": CSRF}

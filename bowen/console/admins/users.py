"""Staff and their roles. Whoever can edit these can give themselves anything, so only superusers do."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, Permission, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold import forms as themed

from balancer.backoffice import roles
from balancer.models import Grant
from bowen.console import display
from bowen.console.admins.base import ConsoleAdmin, listed, superusers, time_column
from bowen.console.widgets import Checkboxes

_ROLES = _(
    "A viewer sees health and settings. An operator also changes providers, keys and clients. "
    "An auditor reads and exports queries, and changes nothing."
)


_LAST_SUPERUSER = _("No other superuser can log in, so nobody could undo this. Make another superuser first.")
_MAKE_A_SUPERUSER = {"is_superuser": True, "is_staff": True, "is_active": True}


def _leaves_no_superuser(users: list[User]) -> bool:
    superusers = set(User.objects.filter(**_MAKE_A_SUPERUSER).values_list("pk", flat=True))
    return bool(superusers) and superusers <= {user.pk for user in users}


class UserForm(themed.UserChangeForm):  # type: ignore[misc]
    def clean(self) -> dict[str, Any]:
        given: dict[str, Any] = super().clean()
        if (dropped := [name for name in _MAKE_A_SUPERUSER if not given.get(name)]) and _leaves_no_superuser(
            [self.instance]
        ):
            raise forms.ValidationError({dropped[0]: _LAST_SUPERUSER})
        return given


class SuperusersOnly(ConsoleAdmin):
    has_view_permission = has_add_permission = has_change_permission = has_delete_permission = superusers


class UserAdmin(SuperusersOnly, auth_admin.UserAdmin):  # type: ignore[type-arg,misc]
    intro = _ROLES
    form, add_form = UserForm, themed.UserCreationForm
    change_password_form = themed.AdminPasswordChangeForm
    list_display = ("username", "role", "is_active", "last_seen")
    list_filter = ("groups", "is_active")
    filter_horizontal = ()
    fieldsets = (
        (None, {"fields": ("username", "password", "email", "is_active")}),
        (_("Roles"), {"fields": ("groups", "is_superuser", "is_staff")}),
    )
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2", "groups")}),)
    last_seen = time_column(_("Last login"), "last_login")

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.prefetch_related("groups").order_by("username")

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "groups":
            return db_field.formfield(widget=Checkboxes(), label=_("Roles"), help_text=_ROLES)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff |= not change  # a user added here is always staff
        super().save_model(request, obj, form, change)

    def consequences_of_deleting(self, rows: list[User]) -> list[str]:
        if _leaves_no_superuser(rows):
            return [str(_LAST_SUPERUSER)]
        count = Grant.objects.filter(person__user__in=rows).count()
        return [gettext("Connections and personal tokens that will end at once: %d.") % count] if count else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, set[str], Any]:
        rows, counts, needed, protected = super().get_deleted_objects(objs, request)
        return rows, counts, needed, list(map(str, objs)) if _leaves_no_superuser(list(objs)) else protected

    @admin.display(description=_("Roles"))
    def role(self, user: User) -> str:
        names = ["superuser"] * user.is_superuser + [group.name for group in user.groups.all()]
        return ", ".join(names) or display.NOTHING


class GroupAdmin(SuperusersOnly, auth_admin.GroupAdmin):  # type: ignore[misc]
    intro = _ROLES
    list_display = ("name", "members")
    filter_horizontal = ()

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "permissions":  # only Bowen's: other apps' permissions give access to no page here
            ours = Permission.objects.filter(content_type__app_label__startswith="bowen_")
            field = db_field.formfield(widget=Checkboxes(), queryset=ours)
            field.label_from_instance = lambda permission: permission.name
            return field
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def consequences_of_deleting(self, rows: list[Group]) -> list[str]:
        members = User.objects.filter(groups__in=rows).distinct().order_by("username")
        warning = gettext("Users who will lose this role and all that it allows: %(count)d (%(names)s).")
        consequences = [warning % {"count": len(members), "names": listed(members)}] if members else []
        if any(group.name in roles.ROLES for group in rows):
            consequences.append(
                gettext("A built-in role comes back, with no members, when the database is next migrated.")
            )
        return consequences

    @admin.display(description=_("Users"))
    def members(self, group: Group) -> str:
        return ", ".join(user.username for user in group.user_set.all()) or display.NOTHING

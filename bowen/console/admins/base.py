"""The base ModelAdmin classes, which add row buttons, a summary above the form, and a link to the shared history."""

import copy
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME, AdminForm
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection, transaction
from django.db.models import JSONField, Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminSelectWidget

from balancer.backoffice import roles
from balancer.backoffice.credentials import credential_moves
from balancer.models import Breaker, Change, Person
from bowen.console import display
from bowen.console.display import Words, admin_url
from bowen.console.fields import StorableJsonField, as_text
from bowen.console.forms import RowForm

Fieldsets = Sequence[tuple[Words | None, dict[str, Any]]]
Summary = list[tuple[Words, object]]
Column = Callable[[Any], object]
Pages = dict[str, tuple[str, Callable[..., Any]]]  # each page's route and view, by its name in `admin_url`


class Refusal(PermissionDenied):
    """A refusal that can say why, and which page to go back to."""

    def __init__(self, reason: str, back: str) -> None:
        super().__init__(reason)
        self.reason, self.back = reason, back


def require(allowed: bool) -> None:
    if not allowed:
        raise PermissionDenied


def nobody(_admin: object, request: HttpRequest, obj: Any = None) -> bool:
    """Stands for one of a ModelAdmin's `has_..._permission` methods, as does `superusers`."""
    return False


def superusers(_admin: object, request: HttpRequest, obj: Any = None) -> bool:
    return roles.may_grant_access(request.user)


def column(heading: Words, cell: Column) -> Column:
    """A list column made for one request, so that its cells can share a query or know the user."""
    return admin.display(description=heading)(cell)


def time_column(heading: Words, field: str) -> Callable[[Any, Any], str]:
    """A ModelAdmin's method that shows this time of a row, and sorts by it."""
    return admin.display(description=heading, ordering=field)(lambda _admin, row: display.moment(getattr(row, field)))


class ConsoleAdmin(ModelAdmin):  # type: ignore[misc]
    intro: Words = ""
    secret_fields: tuple[str, ...] = ()  # write-only fields, hidden from users who may not set them
    lookups: tuple[str, ...] = ()  # query-string lookups allowed besides `list_filter`, for links to the list
    keeps_history = True
    lists_buttons = False  # whether each row of the list ends in its buttons
    change_form_outer_before_template = "console/summary.html"
    change_form_before_template = "console/row_form.html"
    list_before_template = "console/intro.html"
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, JSONField):
            kwargs["form_class"] = StorableJsonField
        if db_field.name == "team":  # a plain list, without the links that open a team's form in a window
            return db_field.formfield(widget=UnfoldAdminSelectWidget())
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, **kwargs)
        return type(form)(form.__name__, (RowForm, form), {"consequences_of": partial(self._consequences, request)})

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        """Returns the row. A POST locks and re-reads it before validation, because saving writes every column."""
        row = super().get_object(request, object_id, from_field)
        if row is None or request.method != "POST" or not connection.in_atomic_block:
            return row
        return self.model._default_manager.select_for_update().filter(pk=row.pk).first()

    def _consequences(self, request: HttpRequest, form: Any) -> list[str]:
        stored, edited = self.model._default_manager.get(pk=form.instance.pk), self.edited_row(request, form)
        return [*self.consequences_of_change(stored, edited), *credential_moves(stored, edited)]

    def edited_row(self, request: HttpRequest, form: Any) -> Any:
        """A copy of the row as a valid form would save it."""
        row = copy.copy(form.instance)
        self.set_secrets(request, row, form)
        return row

    def set_secrets(self, request: HttpRequest, row: Any, form: Any) -> None:
        """Copies the form's write-only fields to the row."""

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        self.set_secrets(request, obj, form)
        super().save_model(request, obj, form, change)

    def consequences_of_change(self, stored: Any, edited: Any) -> list[str]:
        """Warnings that the user must confirm before the edit is saved."""
        return []

    def consequences_of_deleting(self, rows: list[Any]) -> list[str]:
        """Warnings for the delete confirmation page, about effects other than the cascade that Django lists."""
        return []

    def ask_first(
        self, request: HttpRequest, rows: Iterable[Model], label: Words, consequences: list[str]
    ) -> HttpResponse | None:
        """A bulk action's confirmation page. None once confirmed, or for a row button, which asks in the browser."""
        if not consequences or "action" not in request.POST or request.POST.get("post"):
            return None
        context = {"rows": rows, "consequences": consequences, "action": request.POST["action"]}
        return self.page(request, "console/confirm_action.html", label, **context)

    def columns(self, request: HttpRequest) -> list[Any]:
        """Columns made for one request. They follow `list_display` in the list, and are a row's summary."""
        return []

    def get_list_display(self, request: HttpRequest) -> list[object]:
        buttons = column(" ", lambda row: display.row(self.buttons(request, row)))
        return [*self.list_display, *self.columns(request), *([buttons] if self.lists_buttons else [])]

    def summary(self, request: HttpRequest, row: Any) -> Summary:
        return [(each.short_description, each(row)) for each in self.columns(request)]

    def notes(self, row: Any) -> list[Words]:
        return []

    def buttons(self, request: HttpRequest, row: Any) -> list[str]:
        return []

    def action_buttons(self, request: HttpRequest, row: Model, *names: str, question: Words = "") -> list[str]:
        """Buttons that run the named actions on one row. Actions that this user may not run are left out."""
        allowed = self.get_actions(request)
        return [
            display.post_button(admin_url(row, "run", name), allowed[name][2], question)
            for name in names
            if name in allowed
        ]

    def more_pages(self) -> Pages:
        return {}

    def get_urls(self) -> list[URLPattern]:
        pages = self.more_pages()
        if self.actions:
            pages["run"] = ("<int:pk>/run/<slug:name>/", require_POST(self.run_view))
        prefix, guarded = f"{self.opts.app_label}_{self.opts.model_name}", self.admin_site.admin_view
        own = [path(route, guarded(view), name=f"{prefix}_{name}") for name, (route, view) in pages.items()]
        return [*own, *super().get_urls()]

    def run_view(self, request: HttpRequest, pk: int, name: str) -> HttpResponse:
        if name not in self.actions:
            raise Http404
        if not (action := self.get_actions(request).get(name)):
            raise PermissionDenied
        rows = self.get_queryset(request).filter(pk=pk)
        get_object_or_404(rows)
        action[0](self, request, rows)
        back = request.POST.get("next", "")
        return HttpResponseRedirect(back if url_has_allowed_host_and_scheme(back, None) else admin_url(self.model))

    def page(self, request: HttpRequest, template: str, title: Words, **context: object) -> HttpResponse:
        response: HttpResponse = self.admin_site.page(request, template, title, **context)
        return response

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> HttpResponse:
        if row := kwargs.get("obj"):
            context.update(
                summary=self.summary(request, row), notes=self.notes(row), buttons=self.buttons(request, row)
            )
        has_history = self.keeps_history and roles.may(request.user, "view", Change)
        context.update(show_save_and_add_another=False, show_history=has_history)
        if context["adminform"].form.unconfirmed:
            context["errors"] = None
        self._show_json_as_text(request, context["adminform"])
        response: HttpResponse = super().render_change_form(request, context, **kwargs)
        return response

    def _show_json_as_text(self, request: HttpRequest, page: AdminForm) -> None:
        texts = {
            field.name: as_text(field, self.formfield_for_dbfield(field, request))
            for field in self.opts.fields
            if isinstance(field, JSONField) and field.name in page.readonly_fields
        }
        page.fieldsets = replacing(page.fieldsets, texts)  # type: ignore[assignment]
        page.readonly_fields = [*page.readonly_fields, *texts.values()]  # type: ignore[list-item]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        columns = {field.name for field in self.opts.fields}
        return [
            *super().get_readonly_fields(request, obj),
            *roles.locked_fields(request.user, self.model, obj) & columns,
        ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Fieldsets:
        fieldsets: Fieldsets = super().get_fieldsets(request, obj)
        return fieldsets if self.may_write_secrets(request, obj) else without(fieldsets, self.secret_fields)

    def may_write_secrets(self, request: HttpRequest, row: Any) -> bool:
        return row is None or self.has_change_permission(request, row)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Allows only declared lookups. Django allows any column, so `?token_hash__startswith=` could leak a hash."""
        filters = (getattr(each, "parameter_name", each) for each in self.list_filter)
        return _field_of(lookup.removesuffix("__isnull")) in (*self.lookups, *filters)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The list page, or 404 if an id in the URL or form is malformed. Django would query with it unchecked."""
        fields = (*self.opts.fields, *self.opts.many_to_many)
        targets = {field.name: field.target_field for field in fields if field.is_relation}
        ids = [(self.opts.pk, value) for value in request.POST.getlist(ACTION_CHECKBOX_NAME)]
        for lookup, values in request.GET.lists():
            if target := targets.get(_field_of(lookup)):
                ids += [(target, value) for value in values if value]
        try:
            for field, value in ids:
                field.clean(value, None)
        except ValidationError:
            raise Http404 from None
        response: HttpResponse = super().changelist_view(request, extra_context)
        return response

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, set[str], Any]:
        """Adds the deletion warnings. Breakers and people, which nobody may delete alone, go with their owner."""
        rows, counts, needed, protected = super().get_deleted_objects(objs, request)
        if not request.POST.get("post"):  # on the confirmation page, not on the confirmed deletion
            for consequence in self.consequences_of_deleting(list(objs)):
                self.message_user(request, consequence, "warning")
        needed -= {Breaker._meta.verbose_name, Person._meta.verbose_name}
        return _named(rows), counts, set() if protected else needed, protected  # no permission helps while protected

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        require(self.has_view_permission(request) and roles.may(request.user, "view", Change))
        of_row = {"content_type": ContentType.objects.get_for_model(self.model).pk, "object_pk": object_id}
        return HttpResponseRedirect(f"{admin_url(Change)}?{urlencode(of_row)}")

    def _no_second_history(self, *_: object) -> None:
        """Disables Django's admin log, since `balancer.backoffice.history` records every change from any interface."""

    log_addition = log_change = log_deletions = _no_second_history


class ReadOnlyAdmin(ConsoleAdmin):
    actions: Sequence[str] | None = None
    keeps_history = False
    has_add_permission = has_change_permission = has_delete_permission = nobody

    def viewed(self, request: HttpRequest, object_id: str) -> Any:
        """The row for a page that only shows it."""
        require(self.has_view_permission(request) and request.method != "POST")
        if not (row := self.get_object(request, object_id)):
            raise Http404
        return row


class OptionalSecretAdmin(ConsoleAdmin):
    """For a model with a secret that may be empty. `secret_fields` are the input for it and the box that removes it."""

    secret: str  # the model's attribute

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Fieldsets:
        is_stored = obj and getattr(obj, f"{self.secret}_sealed")
        return without(super().get_fieldsets(request, obj), () if is_stored else (f"drop_{self.secret}",))

    def may_write_secrets(self, request: HttpRequest, row: Any) -> bool:
        is_locked = self.secret in roles.locked_fields(request.user, self.model)
        return super().may_write_secrets(request, row) and not is_locked

    def set_secrets(self, request: HttpRequest, row: Any, form: Any) -> None:
        given = any(form.cleaned_data[name] for name in self.secret_fields)
        if given and self.may_write_secrets(request, row if row.pk else None):  # a hidden field can still be posted
            setattr(row, self.secret, form.cleaned_data[f"new_{self.secret}"])


class SwitchedAdmin(ConsoleAdmin):
    """For models with an `enabled` column."""

    lists_buttons = True

    @admin.action(description=_("Switch on"), permissions=["change"])
    def enable(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        self.message_user(request, _("Switched on: %s.") % listed(self._switch(request, rows, on=True)), "success")

    @admin.action(description=_("Switch off"), permissions=["change"])
    def disable(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        self.message_user(request, _("Switched off: %s.") % listed(self._switch(request, rows, on=False)), "success")

    @transaction.atomic
    def _switch(self, request: HttpRequest, rows: QuerySet[Any], *, on: bool) -> list[Any]:
        for row in (allowed := self.changeable(request, rows)):
            row.enabled = on
            row.save(update_fields=["enabled"])  # one by one, since running servers listen for saves
        return allowed

    def changeable(self, request: HttpRequest, rows: QuerySet[Any]) -> list[Any]:
        """The rows that this user may change. Warns about the others, or raises Refusal if all of them are denied."""
        allowed = [row for row in rows if self.has_change_permission(request, row)]
        if others := [row for row in rows if row not in allowed]:
            notice = _("Left as they are, since only a superuser may change them: %s.") % listed(others)
            if not allowed:
                raise Refusal(notice, back=admin_url(self.model))
            self.message_user(request, notice, "warning")
        return allowed


def _field_of(lookup: str) -> str:
    return lookup.removesuffix("__exact").removesuffix("__id")


def _named(rows: list[Any]) -> list[Any]:
    """Django's nested list of objects to delete, without unnamed rows such as many-to-many links."""
    kept = (_named(row) if isinstance(row, list) else row for row in rows)
    return [row for row in kept if row and not (isinstance(row, str) and re.search(r" object \(\d+\)$", row))]


def listed(things: Iterable[object], most: int = 5) -> str:
    names = [str(each) for each in things]
    return ", ".join(names[:most]) + (f" (+{len(names) - most})" if len(names) > most else "")


def replacing(fieldsets: Fieldsets, others: Mapping[str, object]) -> Fieldsets:
    return [
        (title, {**options, "fields": [others.get(name, name) for name in options["fields"]]})
        for title, options in fieldsets
    ]


def without(fieldsets: Fieldsets, hidden: Container[str]) -> Fieldsets:
    return [
        (title, {**options, "fields": [name for name in options["fields"] if name not in hidden]})
        for title, options in fieldsets
    ]

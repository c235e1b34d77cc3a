"""The seals over the audit, and its last verification."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from balancer.backoffice.sealing.chain import current_chain, waiting_count
from balancer.backoffice.sealing.findings import Verification
from balancer.backoffice.sealing.verify import verify
from balancer.models import Seal, SealEntry
from bowen.console import display
from bowen.console.admins.base import Pages, ReadOnlyAdmin, Summary, require

_MAX_ROWS_IN_A_REQUEST = 100_000


class SealAdmin(ReadOnlyAdmin):
    intro = _(
        "Each seal signs the newest audit rows and history, and the seal before it. "
        "Verifying shows whether a row was changed or removed after it was sealed, or put among sealed ones. "
        "It does not prove that a row is true: one that was forged, changed or removed before its sealing passes. "
        "Only a copy of a seal that is kept elsewhere shows that the newest seals were cut off, "
        "or that someone with the encryption key signed them all anew."
    )
    list_before_template = "console/verification.html"
    list_display = ("number", "time", "covers", "short_signature")
    fields = ("time", "covers", "copy")
    readonly_fields = fields
    show_full_result_count = False

    def more_pages(self) -> Pages:
        return {"verify": ("verify/", require_POST(self.verify_view))}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require(self.has_view_permission(request))
        chain = current_chain()
        last = Verification.from_stored(chain.verification) if chain.verified_at else None
        facts: Summary = [
            (
                _("Last verification"),
                display.detailed(_verification_result(last), last and display.moment(chain.verified_at)),
            )
        ]
        if last:
            facts += [
                (_("Rows verified"), display.count(last.rows)),
                (_("Deleted with a receipt"), display.count(last.deleted)),
            ]
        context = {
            "summary": [*facts, (_("Not sealed yet"), display.count(waiting_count()))],
            "buttons": [display.post_button(display.admin_url(Seal, "verify"), _("Verify now"))],
            "notes": [*map(str, last.findings), *last.notes()] if last else [],
        }
        return super().changelist_view(request, context)

    def verify_view(self, request: HttpRequest) -> HttpResponse:
        require(self.has_view_permission(request))
        if SealEntry.objects.all()[_MAX_ROWS_IN_A_REQUEST:].exists():
            advice = _("The audit is too long to verify from a page. Run “bowen audit verify”; its result shows here.")
            self.message_user(request, advice, "warning")
        elif verify().findings:
            self.message_user(request, _("The audit does not match its seals"), "error")
        else:
            self.message_user(request, _("The audit is intact."), "success")
        return HttpResponseRedirect(display.admin_url(Seal))

    @admin.display(description=_("Time"))
    def time(self, seal: Seal) -> str:
        return display.moment(seal.created_at)

    @admin.display(description=_("Rows"))
    def covers(self, seal: Seal) -> str:
        if seal.reason:
            return display.detailed(display.count(seal.deleted_count), seal.get_reason_display())
        return display.count(len(seal.positions))

    @admin.display(description=_("signature"))
    def short_signature(self, seal: Seal) -> str:
        return f"{seal.mac[:16]}…"

    @admin.display(description=_("Number and signature"))
    def copy(self, seal: Seal) -> str:
        return f"{seal.number}:{seal.mac}"


def _verification_result(last: Verification | None) -> str:
    if last is None:
        return display.pill("off", _("Never verified"))
    return display.pill("bad", _("Does not match")) if last.findings else display.pill("good", _("Intact"))

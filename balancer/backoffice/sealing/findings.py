"""What a verification finds."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

_PROBLEMS = {
    "changed": _("%(subject)s was changed."),
    "removed": _("%(subject)s was removed."),
    "added": _("%(subject)s was added."),
    "moved": _("%(subject)s was moved to another place in the order."),
    "differs": _("%(subject)s differs from the copy that was given."),
}
_SUBJECTS = {
    "search": _("Search %s"),
    "change": _("History entry %s"),
    "refusal": _("Refused login or token %s"),
    "seal": _("Seal %s"),
    "position": _("The row at position %s"),
}


class SealFinding(NamedTuple):
    problem: str
    kind: str
    id: str = ""

    def __str__(self) -> str:
        if self.kind == "key":
            return gettext("The key of the seals was replaced, or cannot be decrypted.")
        return _PROBLEMS[self.problem] % {"subject": subject(self.kind, self.id)}


def subject(kind: str, name: str) -> str:
    return _SUBJECTS[kind] % name


@dataclass
class Verification:
    findings: list[SealFinding] = field(default_factory=list)  # in the order of the chain
    seals: int = 0
    rows: int = 0
    deleted: int = 0  # rows deleted with a receipt
    waiting: int = 0  # rows that are not sealed yet
    late: int = 0  # rows that arrived long after newer ones
    last_late: tuple[str, str] | None = None  # the kind and id of the last late row

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Verification":
        return replace(cls(**stored), findings=[SealFinding(*each) for each in stored["findings"]])

    def notes(self) -> list[str]:
        """Warnings that do not fail the verification, but deserve a look."""
        if not self.last_late:
            return []
        note = gettext(
            "Rows that arrived over an hour after newer ones: %(count)d. The last is %(subject)s. "
            "After a database outage that is usual. Otherwise someone may have added them."
        )
        return [note % {"count": self.late, "subject": subject(*self.last_late)}]

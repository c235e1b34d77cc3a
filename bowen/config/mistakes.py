"""Decides whether a mistake in the YAML file stops the import.

Earlier releases only warned of unknown fields and bad provider entries. Those that a file has when it is first read
after the upgrade are remembered and let through, so that the install still starts. Any other is refused.
"""

from balancer.models import Imported
from bowen.config.errors import SettingsError
from bowen.config.row_writer import RowWriter
from bowen.config.yaml_file import Mistake, YamlFile

# A migration adds this record to an upgraded install, and the server's first import removes it.
_UPGRADED = "upgraded"
_ACCEPTED = "accepted-mistake/"
_MAX_REFUSED_NAMED = 5


class Mistakes:
    def __init__(self, file: YamlFile, writer: RowWriter) -> None:
        self._file, self._writer = file, writer
        self._checked = f"checked-file/{writer.mark(str(file.path))}"
        self._found: set[str] = set()
        self.accepted: list[str] = []  # their messages
        was_imported = (Imported.objects.filter(path=_UPGRADED) | Imported.objects.filter(source=file.path)).exists()
        self.is_first_since_upgrade = was_imported and not Imported.objects.filter(path=self._checked).exists()

    def judge(self, mistakes: list[Mistake]) -> None:
        """Raises SettingsError for those that are new or changed."""
        refused = []
        for mistake in mistakes:
            path = _ACCEPTED + self._writer.mark([mistake.place, repr(mistake.value)])
            if self.is_first_since_upgrade or Imported.objects.filter(path=path).exists():
                record = {"source": self._checked, "value": self._file.line_of(mistake.place)}
                Imported.objects.update_or_create(path=path, defaults=record)
                self._found.add(path)
                self.accepted.append(mistake.message)
            else:
                refused.append(mistake.message)
        if refused:
            raise SettingsError(" ".join(refused[:_MAX_REFUSED_NAMED]))

    def finish(self, *, serving: bool) -> None:
        """Forgets the mistakes that were corrected. One beyond the file's end may only have been cut off."""
        if self._file.blank:
            return
        last_line = max(self._file.lines.values(), default=0)
        for record in Imported.objects.filter(source=self._checked).exclude(path__in=self._found):
            if int(record.value) <= last_line:
                record.delete()
        if self._file.path:
            Imported.objects.get_or_create(path=self._checked, defaults={"source": "import"})
        if serving:
            Imported.objects.filter(path=_UPGRADED).delete()

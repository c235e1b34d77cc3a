from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db.models import QuerySet

from balancer.backoffice.recordings import delete_recording, export_recording, import_recording
from balancer.core.callers import LOCAL
from balancer.core.errors import SearchError
from balancer.core.text import counted
from balancer.models import Recording
from balancer.recordings.file import BadFile, read_path
from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand, as_table
from pagetext.characters import one_line

_USAGE = "Use `bowen recording list`, `export NAME FILE`, `import NAME FILE` or `delete NAME`."


class Command(BowenCommand):
    help = "List, export, import and delete recordings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["list", "export", "import", "delete"])
        parser.add_argument("name", nargs="?", type=one_line, metavar="NAME")
        parser.add_argument("file", nargs="?", type=lambda text: Path(text).expanduser(), metavar="FILE")
        parser.add_argument(
            "--client", type=one_line, help="Whose recording, where several have the name. A new import is local's."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        client = options["client"]
        owned = Recording.objects.all() if client is None else Recording.objects.filter(client=client)
        match options["action"], options["name"], options["file"]:
            case "list", None, None:
                self._list(owned)
            case "export", str(name), Path() as file:
                self._export(_existing(owned, name), file)
            case "import", str(name), Path() as file:
                found = _named(owned, name)
                self._import(found.client if found else LOCAL if client is None else client, name, file)
            case "delete", str(name), None:
                delete_recording(recording := _existing(owned, name))
                self.stdout.write(f"Deleted {recording}, with {counted(recording.call_count, 'call')}.")
            case _:
                raise CommandError(_USAGE, returncode=2)

    def _list(self, recordings: QuerySet[Recording]) -> None:
        rows = [
            (each.name, each.client, f"{each.call_count:,}", f"{each.size:,}", f"{each.changed_at:%Y-%m-%d %H:%M}")
            for each in recordings
        ]
        if rows:
            self.stdout.write(as_table([("NAME", "CLIENT", "CALLS", "BYTES", "LAST RECORDED (UTC)"), *rows]))
        else:
            self.say("There is no recording. A call that names one makes it.")

    def _export(self, recording: Recording, file: Path) -> None:
        try:
            file.write_bytes(export_recording(recording))
        except OSError as error:
            raise CommandError(f"{file} cannot be written: {error.strerror}.") from None
        self.say(f"Exported {counted(recording.call_count, 'call')} to {file}.")

    def _import(self, client: str, name: str, file: Path) -> None:
        try:
            entries = read_path(file)
            recording, replaced = import_recording(client, name, entries)
        except (BadFile, SearchError) as error:
            raise CommandError(str(error)) from None
        self.stdout.write(f"{recording}: {counted(len(entries) - replaced, 'call')} added, {replaced:,} replaced.")


def _named(recordings: QuerySet[Recording], name: str) -> Recording | None:
    found = list(recordings.filter(name=name))
    if len(found) > 1:
        owners = ", ".join(each.client for each in found)
        raise CommandError(f"Several clients have a recording of that name. Choose with --client: {owners}.")
    return found[0] if found else None


def _existing(recordings: QuerySet[Recording], name: str) -> Recording:
    if found := _named(recordings, name):
        return found
    raise CommandError(f"There is no recording {name!r}. `bowen recording list` shows them.")

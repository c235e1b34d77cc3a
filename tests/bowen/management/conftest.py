import io

import pytest
from django.core.management import CommandError, call_command


@pytest.fixture
def bowen(transactional_db, settings, tmp_path, monkeypatch):
    """Runs a command in this process, and gives all that it printed. A failure's message follows "failed: "."""
    settings.BOWEN_HOME, settings.BOWEN_KEYLESS = tmp_path, "off"

    def run(*arguments, stdin="", only_stdout=False):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        printed = io.StringIO()
        try:
            call_command(*arguments, stdout=printed, stderr=io.StringIO() if only_stdout else printed, no_color=True)
        except CommandError as error:
            printed.write(f"failed: {error}")
        return printed.getvalue()

    return run

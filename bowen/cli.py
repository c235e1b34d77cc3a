"""The `bowen` command: sets up what Django's settings depend on, then runs a Django management command."""

import argparse
import gc
import os
import sys
import tempfile
from contextlib import ExitStack
from importlib.metadata import version

from bowen.config.errors import SettingsError

USAGE = """\
Bowen, a web-search gateway for AI agents.

  bowen serve              Run the server, the admin and the health checks (the default)
  bowen stdio              Speak MCP on stdin and stdout, with no server
  bowen demo               Serve simulated providers from a throwaway folder
  bowen search QUERY       Search from the terminal
  bowen context QUESTION   Get the passages that answer a question
  bowen answer QUESTION    Get a model's answer, with its citations checked
  bowen extract URL        Read a page, one section of it, or its outline
  bowen compare FILE       Tell which provider is worth paying for
  bowen token NAME         Make a client, or replace its token
  bowen key ACTION         List, add or revoke provider keys
  bowen connect CLIENT     Print the configuration for an MCP client or app
  bowen password [USER]    Set a staff password
  bowen recording ACTION   List, export, import or delete recordings
  bowen audit ACTION       Seal the audit, or verify it against its seals
  bowen erase              Delete audit rows and recorded calls
  bowen backup FOLDER      Copy the database and its secrets
  bowen doctor             Check the install, and name each fix
  bowen rotate_keys        Re-encrypt stored secrets under the first encryption key

`bowen COMMAND --help` gives a command's flags, and `bowen help` lists Django's commands too.\
"""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"], ["--version"]):
        print(version("bowen") if arguments == ["--version"] else USAGE)
        return
    arguments = expand_aliases(arguments)
    gc.disable()  # collecting during the imports only slows the start
    try:
        with ExitStack() as cleanup:
            _set_environment(arguments, cleanup)
            _run(arguments)
    except SettingsError as error:
        sys.exit(f"bowen: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def expand_aliases(arguments: list[str]) -> list[str]:
    """Converts a Go Bowen command line (no subcommand, flags with one dash or two) to `serve` or `stdio`."""
    if arguments and not arguments[0].startswith("-"):
        return arguments
    flags = [f"-{each}" if each.partition("=")[0] in ("-port", "-config", "-stdio") else each for each in arguments]
    return ["stdio" if "--stdio" in flags else "serve", *(each for each in flags if each != "--stdio")]


def _set_environment(arguments: list[str], cleanup: ExitStack) -> None:
    """Sets the environment variables that must be in place before Django's settings load.

    The config file's path goes in BOWEN_CONFIG, so that the settings module and every child process use the same file.
    """
    parser = argparse.ArgumentParser(prog="bowen", add_help=False, allow_abbrev=False)
    parser.add_argument("--config")
    parser.add_argument("--workers", type=int, default=1)
    flags, _ = parser.parse_known_args(arguments[1:])
    os.environ["DJANGO_SETTINGS_MODULE"] = "bowen.settings"
    if arguments[0] == "demo":
        from bowen.demo.isolation import isolate

        isolate(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="bowen-demo-", ignore_cleanup_errors=True)))
    if arguments[0] in ("search", "context", "answer", "extract", "compare"):  # a call's log line would clutter these
        os.environ.setdefault("BOWEN_LOG_LEVEL", "warning")
    if flags.config:
        os.environ["BOWEN_CONFIG"] = os.path.abspath(os.path.expanduser(flags.config))
    if arguments[0] == "serve":
        from bowen.config.files import config_file

        if file := config_file(nearby=True):
            os.environ["BOWEN_CONFIG"] = str(file)
    if flags.workers > 1:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="bowen-metrics-")
        )


def _run(arguments: list[str]) -> None:
    import django
    from django.core.management import execute_from_command_line, get_commands, load_command_class

    django.setup()
    if get_commands().get(arguments[0]) == "bowen":
        load_command_class("bowen", arguments[0])
    gc.freeze()  # objects loaded so far are never freed, so the collector can skip them
    gc.enable()
    execute_from_command_line(["bowen", *arguments])

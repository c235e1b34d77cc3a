import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from balancer.models.anonymous import TokenRequirement, anonymous_mode
from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand
from bowen.snippets import HTTP_ONLY, LABELS, http_snippet, stdio_snippet
from providers.validators import validate_base_url

_PLACEHOLDER = "YOUR_BOWEN_TOKEN"


class Command(BowenCommand):
    help = "Print the configuration for a client. An MCP client starts Bowen itself, unless you give --url or --token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("client", choices=list(LABELS))
        parser.add_argument("--url", default="", help="Connect to the Bowen that is running at this address.")
        parser.add_argument("--token", default="", help="The token to send, from `bowen token NAME`.")

    def handle(self, *args: Any, **options: Any) -> None:
        client, url, token = options["client"], options["url"], options["token"].strip()
        try:
            if url:
                validate_base_url(url)
        except ValidationError as error:
            raise CommandError(f"--url: {error.messages[0]}") from None
        prepare()  # migrate the database here, so that the editor's first launch of Bowen does not wait for it
        # With PostgreSQL, always connect over HTTP: `bowen stdio` would need the installation's secrets,
        # which do not belong in an editor's settings.
        if url or token or client in HTTP_ONLY or "sqlite" not in settings.DATABASES["default"]["ENGINE"]:
            mode = anonymous_mode(TokenRequirement.objects.exists())
            # Open WebUI needs a token: it always sends an API key, and usually from another container, not localhost.
            anonymous = client != "open-webui" and not url and mode != "off" and not settings.BOWEN_PUBLIC_URL
            if not (token or anonymous):
                token = _PLACEHOLDER
                self.say(f"Replace {_PLACEHOLDER} with the output of `bowen token {client}`.")
            local = f"http://127.0.0.1:{settings.BOWEN_FILE.document.server.port}"
            snippet = http_snippet(client, url or settings.BOWEN_PUBLIC_URL or local, token)
        else:
            files = {"BOWEN_HOME": settings.BOWEN_HOME, "BOWEN_CONFIG": settings.BOWEN_FILE.path}
            environment = {name: str(path) for name, path in files.items() if path}
            environment |= {} if settings.BOWEN_KEYLESS == "auto" else {"BOWEN_KEYLESS": settings.BOWEN_KEYLESS}
            if os.environ.get("BOWEN_ENCRYPTION_KEYS"):
                self.say("Add BOWEN_ENCRYPTION_KEYS to the client's variables, with its value here.")
            snippet = stdio_snippet(client, [*_program(), "stdio"], environment)
        self.say(f"For {snippet.label}, " + (f"add this to {snippet.file}:" if snippet.file else "run:"))
        self.stdout.write(snippet.text)


def _program() -> list[str]:
    """Returns the command that runs Bowen, by absolute path, since an editor does not have the shell's PATH."""
    script = Path(sys.executable).with_name("bowen.exe" if os.name == "nt" else "bowen")
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "bowen"]

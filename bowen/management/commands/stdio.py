import asyncio
import signal
from argparse import ArgumentParser
from typing import IO, Any

from django.core.management.base import CommandError

from balancer.core.errors import SearchError
from balancer.gateway import Gateway
from bowen.bootstrap import check_replay_file, prepare
from bowen.config.watcher import watch_files
from bowen.management.base import BowenCommand, local_caller, run_async
from bowen.management.retention import keep_retention
from bowen.serving.moved_defaults import take_notice
from mcpapi.mcp.server import CallerSession, build_server
from mcpapi.mcp.stdio import claim_stdout, serve_stdio
from mcpapi.tools.toolsets import TOOLSETS, tools_of


class Command(BowenCommand):
    help = "Speak MCP on stdin and stdout. Needs no server and opens no port."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--toolset", default="", help=f"One or more of {', '.join(TOOLSETS)}, with commas.")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            tools_of(options["toolset"])
        except SearchError as error:
            raise CommandError(error.message) from None
        output = claim_stdout()
        check_replay_file()
        prepare()
        self.say(take_notice("stdio"), ending="")
        run_async(_serve(output, options["toolset"]))


async def _serve(output: IO[bytes], toolset: str) -> None:
    async with Gateway() as gateway:

        def session(_: object) -> CallerSession:
            caller = local_caller(gateway, "stdio")
            return CallerSession(gateway, caller, tools_of(toolset or caller.client.toolset))

        serving = asyncio.create_task(serve_stdio(build_server(session), output))
        watching = asyncio.create_task(watch_files(serving=False))
        retaining = asyncio.create_task(keep_retention())
        # Editors stop a server with SIGTERM. Shut down cleanly, so that audit rows and unspent credit are still stored.
        signal.signal(signal.SIGTERM, lambda *_: serving.get_loop().call_soon_threadsafe(serving.cancel))
        await asyncio.wait([serving])
        watching.cancel()
        retaining.cancel()
        if not serving.cancelled():
            serving.result()

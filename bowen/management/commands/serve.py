import os
from argparse import SUPPRESS, ArgumentParser
from socket import socket
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from bowen.bootstrap import check_replay_file, create_first_admin, prepare
from bowen.config.errors import SettingsError
from bowen.management.base import BowenCommand, run_async
from bowen.serving.moved_defaults import take_notice
from bowen.serving.node import Node, run_extra_worker
from bowen.serving.sockets import listen, url_of


class Command(BowenCommand):
    help = "Run the server, the admin, the monitor port and the health checks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", help="The address to listen on. Default: 127.0.0.1.")
        parser.add_argument("--port", type=int, help="Default: 8080. 0 takes any free port.")
        parser.add_argument("--metrics-host", help="The monitor port's address. Default: 127.0.0.1.")
        parser.add_argument("--metrics-port", type=int, help="The monitor port. Default: 9090.")
        parser.add_argument("--workers", type=int, default=1, help="Processes on the one port. Several need Redis.")
        parser.add_argument("--no-scheduler", action="store_true", help="Do not start Celery beat and a worker.")
        parser.add_argument("--inherit", type=float, nargs=3, help=SUPPRESS)  # an extra worker's socket and timeouts

    def handle(self, *args: Any, **options: Any) -> None:
        if options["inherit"] is not None:
            return run_async(run_extra_worker(*options["inherit"]))
        workers = options["workers"]
        if workers < 1 or (workers > 1 and (not settings.BOWEN_REDIS_URL or os.name == "nt")):
            raise CommandError("--workers is 1 or more. Several need Redis (BOWEN_REDIS_URL), and Linux or macOS.")
        check_replay_file()
        document = settings.BOWEN_FILE.document
        server, metrics = document.server, document.metrics
        port = server.port if options["port"] is None else options["port"]
        main = listen(options["host"] or server.host, port, "--port")
        os.environ["BOWEN_OWN_PORT"] = str(main.getsockname()[1])
        monitor = None
        if metrics.enabled or options["metrics_port"] is not None:
            port = metrics.port if options["metrics_port"] is None else options["metrics_port"]
            monitor = self._monitor_socket(options["metrics_host"] or metrics.host, port, options["metrics_port"])
        os.environ["BOWEN_OWN_MONITOR"] = url_of(monitor) if monitor else ""
        self.set_up()
        # No scheduler under BOWEN_REPLAY: that mode must make no outside call, and the scheduler sends alerts.
        node = Node(main, monitor, workers, scheduler=not (options["no_scheduler"] or settings.BOWEN_REPLAY))
        return run_async(node.run(self.stdout.write, self.first_password()))

    def set_up(self) -> None:
        prepare(serving=True)
        self.stdout.write(take_notice("serve"), ending="")

    def first_password(self) -> str | None:
        return create_first_admin()

    def _monitor_socket(self, host: str, port: int, flag: int | None) -> socket | None:
        """Listens on the monitor port. If that fails, warns and returns None, or raises if --metrics-port was given.

        Prometheus itself often holds the default port, 9090, and that should not stop Bowen from serving searches.
        """
        try:
            return listen(host, port, "--metrics-port")
        except SettingsError as error:
            if flag is not None:
                raise
            self.stderr.write(f"{error} Going on without the monitor port.")
            return None

import os
import signal
from argparse import ArgumentParser
from typing import Any

from bowen.bootstrap import prepare
from bowen.celery import app
from bowen.management.base import BowenCommand
from bowen.serving.children import when_parent_ends


class Command(BowenCommand):
    help = "Run Celery's beat or its worker by itself. `bowen serve` runs both, unless it has --no-scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("part", choices=("beat", "worker"))
        parser.add_argument("--child", action="store_true", help="End when standard input does.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["child"]:
            when_parent_ends(lambda: os.kill(os.getpid(), signal.SIGTERM))
        else:
            prepare()
        if options["part"] == "beat":
            app.Beat(quiet=True, scheduler="celery.beat:Scheduler", redirect_stdouts=False).run()
        else:
            alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
            app.Worker(quiet=True, pool="threads", concurrency=3, redirect_stdouts=False, **alone).start()

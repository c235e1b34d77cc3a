from argparse import ArgumentParser
from typing import Any

from bowen.bootstrap import prepare
from bowen.management.base import BowenCommand
from bowen.serving.children import when_parent_ends
from bowen.serving.scheduler import run_beat, run_worker, stop_this_process


class Command(BowenCommand):
    help = "Run Celery's beat, its worker, or both. `bowen serve` runs both, unless it has --no-scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("part", choices=("beat", "worker", "both"))
        parser.add_argument("--child", action="store_true", help="End when standard input does.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["child"]:
            when_parent_ends(stop_this_process)
        else:
            prepare()
        if options["part"] == "beat":
            run_beat()
        else:
            run_worker(with_beat=options["part"] == "both")

from typing import Any

from bowen.demo.policy import make_hits, record_a_run
from bowen.demo.simulators import SimulatorHost
from bowen.demo.stage import set_stage
from bowen.management.base import run_async
from bowen.management.commands import serve


class Command(serve.Command):
    help = "Serve simulated providers from a throwaway data folder. Takes no real key and makes no outside call."

    def handle(self, *args: Any, **options: Any) -> None:
        with SimulatorHost() as self._host:
            super().handle(*args, **options)

    def set_up(self) -> None:
        super().set_up()
        # Create the admin before the demo's users, since it is created only if there is no user yet.
        self._password = super().first_password()
        set_stage(self._host)
        run_async(record_a_run())
        run_async(make_hits())

    def first_password(self) -> str | None:
        return self._password

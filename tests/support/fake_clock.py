"""An event loop whose time jumps to the next timer instead of waiting for it."""

import asyncio
import selectors


class _Selector(selectors.DefaultSelector):
    now = 0.0
    threads_at_work = 0

    def select(self, timeout=None):
        # Work in a thread, such as a database write, takes no time on this clock.
        if timeout is None or (timeout > 0 and self.threads_at_work):
            events = super().select(60)
            assert events, "nothing is left that could wake the loop"
            return events
        if not (events := super().select(0)):
            self.now += timeout
        return events


class FakeClockLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._clock = _Selector()
        super().__init__(self._clock)

    def time(self):
        return self._clock.now

    def run_in_executor(self, executor, func, *args):
        future = super().run_in_executor(executor, func, *args)
        self._clock.threads_at_work += 1
        future.add_done_callback(self._thread_done)
        return future

    def _thread_done(self, _):
        self._clock.threads_at_work -= 1

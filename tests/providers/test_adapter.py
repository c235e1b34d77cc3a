import threading

import pytest

from providers.adapter import Adapter
from providers.exchange import Reply


@pytest.mark.parametrize(("size", "on_the_loop"), [(10_000, True), (200_000, False)])
async def test_only_a_small_reply_is_parsed_on_the_event_loop(size, on_the_loop):
    thread = await Adapter().parse_or_raise(Reply(200, b" " * size), lambda reply: threading.current_thread())
    assert (thread is threading.current_thread()) == on_the_loop

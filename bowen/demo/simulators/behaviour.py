"""How a simulator has been told to behave."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from bowen.demo.simulators.messages import SeenCall, SimReply

Fault = Literal[
    "invalid",
    "spent",
    "throttled",
    "outage",
    "stall",
    "garbage",
    "empty",
    "refused",
    "blocked",
    "unrelated",
    "retired",
]


@dataclass(slots=True)
class Behaviour:
    """How a simulator, or one of its keys, acts. A field that is set on a key overrides the simulator's.

    The simulator's own `credits` and `rate` are shared by its keys, as if they all belonged to one account.
    """

    latency: float | Callable[[SeenCall], float] | None = None  # seconds
    fault: Fault | None = None
    fault_rate: float = 1.0  # the fraction of calls that get the fault
    retry_after: float | None = None
    credits: float | None = None  # credits remaining; None is unlimited
    rate: tuple[int, float] | None = None  # at most this many calls in any window of this many seconds
    echo_key: bool = False  # error text repeats the key
    canned: list[SimReply] = field(default_factory=list)  # fixed replies, each served once before normal ones resume

"""Changing a running simulator's behaviour over HTTP."""

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    ValidationError,
)

from bowen.demo.simulators.behaviour import Fault
from bowen.demo.simulators.messages import SimReply, json_reply
from bowen.demo.simulators.simulator import Simulator

CONTROL_PATH = "/_simulator"


class _Change(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    key: str | None = None
    latency: NonNegativeFloat | None = None
    fault: Fault | None = None
    fault_rate: float = Field(default=1.0, ge=0, le=1)
    retry_after: NonNegativeFloat | None = None
    credits: NonNegativeFloat | None = None
    rate: tuple[NonNegativeInt, PositiveFloat] | None = None
    echo_key: bool = False
    canned: list[SimReply] = []


def control(simulator: Simulator, body: bytes) -> SimReply:
    """Sets the `Behaviour` fields given in the JSON body, on the simulator or on the `key` that the body names."""
    try:
        change = _Change.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]
        field = problem["loc"][0] if problem["loc"] else "body"
        return json_reply({"error": f"{field}: {problem['msg']}"}, 400)
    behaviour = simulator.behaviour if change.key is None else simulator.keys.get(change.key)
    if behaviour is None:
        return json_reply({"error": "key: this simulator has no such key"}, 400)
    names = sorted(change.model_fields_set - {"key"})
    for name in names:
        setattr(behaviour, name, getattr(change, name))
    return json_reply({"changed": names})

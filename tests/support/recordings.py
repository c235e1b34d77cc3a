"""What the tests of recordings share."""

from balancer.backoffice.recordings import export_recording
from balancer.models import Recording

SEARCH = "/api/v1/search"
PER_CALL = {"id", "request_id", "cached", "cost_usd", "latency_ms", "latencyMs", "response_time", "attempts"}


async def as_client(world, name="app", **fields):
    """Makes `world.http` call as a new client."""
    world.http.headers["authorization"] = f"Bearer {await world.token(name, **fields)}"


async def ask(world, query="tides", *, status=200, headers=None, **fields):
    """A search in the recording `run`, past the cache. Gives its reply, or its error."""
    body = {"query": query, "recording": "run", "cache": False, **fields}
    response = await world.http.post(SEARCH, json=body, headers=headers)
    assert response.status_code == status, response.text
    return response.json().get("error") or response.json()


def found(value):
    """A reply, less what differs from call to call."""
    if isinstance(value, dict):
        return {name: found(each) for name, each in value.items() if name not in PER_CALL}
    return [found(each) for each in value] if isinstance(value, list) else value


def exported(name="run"):
    return export_recording(Recording.objects.get(name=name))


async def replay_from(world, settings, content):
    """Restarts Bowen with BOWEN_REPLAY, and with nothing recorded in its database."""
    settings.BOWEN_REPLAY = settings.BOWEN_HOME / "run.jsonl"
    settings.BOWEN_REPLAY.write_bytes(content)
    Recording.objects.all().delete()
    await world.restart()

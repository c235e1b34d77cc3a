import pytest

from tests.support.credentials import admin_token
from tests.support.described import keeps_to_the_schema


@pytest.fixture
async def api(world):
    """A client with an admin token. Each reply that it or `world.http` gets is held against the schema."""
    async with world.client_for(on_loopback=True) as client:
        client.headers.update(admin_token())
        client.event_hooks["response"] = world.http.event_hooks["response"] = [keeps_to_the_schema]
        yield client

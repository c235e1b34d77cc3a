import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bowen.demo.simulators import SIMULATORS
from providers.errors import ProviderError
from providers.registry import ADAPTERS
from tests.providers.adapters.harness import adapter_of, endpoint_of, parsed, query
from tests.support.wire import sender

JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["error", "code", "url"]), inner),
    max_leaves=4,
)


async def sound_body(kind, topic):
    sim, replies = SIMULATORS[kind](), []

    async def send(call):
        replies.append(await sender(sim)(call))
        return replies[-1]

    await adapter_of(kind).search(query(max_results=2, topic=topic), endpoint_of(kind, key=sim.new_key()), send)
    return replies[-1].body.removeprefix(b": working\n\ndata: ")


def slots(node):
    for name in list(node if isinstance(node, dict) else range(len(node))):
        yield node, name
        if isinstance(node[name], dict | list):
            yield from slots(node[name])


def damage(body, draw):
    if body.startswith(b"<"):
        cut = draw(st.integers(0, len(body)))
        return body[:cut] + draw(st.binary(max_size=8)) + body[cut + draw(st.integers(0, 900)) :]
    document = json.loads(body)
    places = list(slots(document))
    node, name = places[draw(st.integers(0, len(places) - 1))]
    node[name] = draw(JUNK)
    return json.dumps(document).encode()


SEARCHES = [
    (kind, topic)
    for kind in SIMULATORS
    for topic in (("general", "images") if "general" in ADAPTERS[kind].topics else ("academic",))
    if "search" in ADAPTERS[kind].operations and topic in ADAPTERS[kind].topics
]


@pytest.mark.parametrize(("kind", "topic"), SEARCHES)
@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(data=st.data(), status=st.sampled_from([200, 200, 200, 302, 401, 429]))
def test_a_damaged_reply_gives_typed_hits_or_a_provider_error(kind, topic, data, status):
    async def search():
        return await parsed(kind, damage(await sound_body(kind, topic), data.draw), status, topic=topic)

    try:
        found = asyncio.run(search())
    except ProviderError as error:
        assert "\n" not in error.message
    else:
        assert all(isinstance(part, str) for hit in found.hits for part in (hit.title, hit.url, hit.snippet))

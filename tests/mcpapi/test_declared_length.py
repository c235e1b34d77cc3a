import pytest


@pytest.mark.parametrize("path", ["/api/v1/search", "/mcp", "/compat/tavily/search", "/admin/login/"])
async def test_a_body_past_its_small_declared_length_is_refused_at_the_limit(world, path):
    sent = 0

    async def three_megabytes():
        nonlocal sent
        for _ in range(30):
            sent += 100_000
            yield b" " * 100_000

    headers = {"content-length": "5", "transfer-encoding": "chunked", "content-type": "application/json"}
    reply = await world.http.post(path, content=three_megabytes(), headers=headers)
    assert (reply.status_code, sent) == (413, 1_100_000)

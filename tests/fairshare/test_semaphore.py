import asyncio

from fairshare.semaphore import FairSemaphore


async def waiting(semaphore, client, amount):
    task = asyncio.create_task(semaphore.acquire(client, amount))
    await asyncio.sleep(0)
    return task


async def test_clients_take_turns():
    semaphore, order = FairSemaphore(2), []

    async def use(client):
        await semaphore.acquire(client, 1)
        order.append(client)
        await asyncio.sleep(0)
        semaphore.release(client, 1)

    await asyncio.gather(*map(use, "aaaabbc"))
    assert "".join(order) == "aabcaba"


async def test_a_large_request_is_not_starved_by_a_busier_clients_small_ones():
    semaphore = FairSemaphore(16)
    await semaphore.acquire("busy", 10)
    large, small = await waiting(semaphore, "quiet", 8), await waiting(semaphore, "busy", 1)
    assert not (large.done() or small.done())
    semaphore.release("busy", 9)
    await large
    await small


async def test_a_cancelled_request_holds_nothing_and_blocks_nobody():
    semaphore = FairSemaphore(16)
    await semaphore.acquire("a", 10)
    blocked, behind = await waiting(semaphore, "b", 8), await waiting(semaphore, "a", 1)
    blocked.cancel()
    await behind
    granted_too_late = await waiting(semaphore, "b", 8)
    semaphore.release("a", 11)
    granted_too_late.cancel()
    await asyncio.wait([granted_too_late])
    assert semaphore.shares.used == 0


async def test_the_newest_request_can_go_first():
    semaphore = FairSemaphore(2, newest_first=True)
    await semaphore.acquire("a", 1)
    older, newer = await waiting(semaphore, "a", 1), await waiting(semaphore, "a", 1)
    semaphore.release("a", 1)
    await newer
    assert not older.done()
    semaphore.release("a", 1)
    await older

import asyncio
import errno
import os
import subprocess
import sys

import psutil
import pytest

from fairshare.errors import Overloaded, raise_if_out_of_files
from fairshare.shares import current_client
from pagetext.workers import WorkerCrash, WorkerOutOfMemory, WorkerPool, WorkerTimeout
from tests.support import worker_jobs as jobs

MB = 1024 * 1024
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process controls")


@pytest.fixture
def make_pool():
    pools = []

    def make(size=1, **options):
        pools.append(WorkerPool("test", size, 256 * MB, **options))
        return pools[-1]

    yield make
    for pool in pools:
        pool.stop_workers()


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def has_ended(pid):
    try:
        process = psutil.Process(pid)  # its first thread can be a zombie while another is still ending
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


async def start(pool, client, function, *args, size=0):
    current_client.set(client)
    task = asyncio.create_task(pool.run(function, *args, timeout=60, size=size))
    await asyncio.sleep(0)
    return task


def test_one_worker_starts_on_first_use_and_serves_several_loops(make_pool):
    pool = make_pool(3)
    assert pool.stats().workers == 0
    pids = {asyncio.run(pool.run(os.getpid, timeout=30)) for _ in range(3)}
    assert len(pids) == pool.stats().workers == 1
    assert os.getpid() not in pids


async def test_exceptions_come_back_as_themselves(make_pool):
    pool = make_pool()
    with pytest.raises(ValueError, match="invalid literal"):
        await pool.run(int, "x", timeout=30)
    with pytest.raises(RuntimeError, match="NeedsTwoArguments: 1 and 2"):
        await pool.run(jobs.raise_what_cannot_be_unpickled, timeout=30)
    assert not any(pool.stats().kills.values())


@on_linux
async def test_a_worker_is_light_quiet_and_holds_no_secrets(make_pool, monkeypatch, capfd):
    monkeypatch.setenv("TAVILY_API_KEY", "secret")
    seen = await make_pool(environment={"WANTED": "yes"}).run(jobs.surroundings, timeout=30)
    assert "secret" not in seen["environment"].values()
    assert seen["environment"]["WANTED"] == "yes"
    assert not {"django", "pytest", "asyncio"} & seen["modules"]
    assert seen["niceness"] == min(os.nice(0) + 5, 19)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("job", "timeout", "error", "cause"),
    [
        ((jobs.spin,), 0.3, WorkerTimeout, "timeout"),
        ((os.abort,), 30, WorkerCrash, "crash"),
        pytest.param((bytearray, 300 * MB), 30, WorkerOutOfMemory, "memory", marks=on_linux),
    ],
)
async def test_a_failure_ends_the_worker_and_fails_only_its_own_job(make_pool, job, timeout, error, cause):
    pool = make_pool()
    first = await pool.run(os.getpid, timeout=30)
    failure, second = await asyncio.gather(
        pool.run(*job, timeout=timeout), pool.run(os.getpid, timeout=30), return_exceptions=True
    )
    assert isinstance(failure, error)
    assert has_ended(first) and not has_ended(second)
    assert {name: count for name, count in pool.stats().kills.items() if count} == {cause: 1}


@pytest.mark.fake_clock
async def test_work_takes_no_time_on_the_fake_clock_and_is_still_killed(make_pool):
    pool = make_pool()
    assert await pool.run(abs, -1, timeout=30) == 1
    with pytest.raises(WorkerTimeout):
        await pool.run(jobs.spin, timeout=0.2)
    assert asyncio.get_running_loop().time() == 0


async def test_cancelling_kills_a_long_job_and_unqueues_a_waiting_one(make_pool):
    pool = make_pool()
    pid = await pool.run(os.getpid, timeout=30)
    tasks = [await start(pool, "a", jobs.spin, size=10) for _ in range(2)]
    assert pool.stats()[:4] == (1, 1, 1, 10)
    for task in tasks:
        task.cancel()
    await until(lambda: has_ended(pid) and pool.stats()[:4] == (0, 0, 0, 0))
    assert pool.stats().kills["cancelled"] == 1


async def test_an_idle_worker_ends_and_one_that_died_is_replaced(make_pool):
    pool = make_pool(idle_seconds=0.5)
    first = await pool.run(os.getpid, timeout=30)
    psutil.Process(first).kill()
    await until(lambda: has_ended(first))
    second = await pool.run(os.getpid, timeout=30)
    await until(lambda: has_ended(second))
    assert pool.stats().workers == 0
    assert await pool.run(abs, -1, timeout=30) == 1


@on_linux
async def test_no_worker_outlives_a_parent_that_is_killed_in_mid_job(tmp_path):
    pid_file = tmp_path / "pid"
    program = (
        "import asyncio, sys; from pagetext.workers import TEXT_WORKERS; from tests.support.worker_jobs import spin;"
        "asyncio.run(TEXT_WORKERS.run(spin, sys.argv[1], timeout=90))"
    )
    with subprocess.Popen([sys.executable, "-c", program, pid_file]) as parent:  # noqa: ASYNC220
        try:
            await until(lambda: pid_file.exists() and pid_file.read_text())
        finally:
            parent.kill()
    await until(lambda: has_ended(int(pid_file.read_text())))


@pytest.mark.parametrize(("clients", "size"), [("aaaa", 0), ("abab", MB)])
async def test_a_worker_is_kept_for_another_clients_small_job(make_pool, tmp_path, clients, size):
    pool = make_pool(3)
    held = [await start(pool, client, jobs.wait_for, tmp_path / "go", size=size) for client in clients]
    assert pool.stats().running_jobs == 2
    assert await (await start(pool, "quiet", abs, -1)) == 1
    assert not any(task.done() for task in held)
    (tmp_path / "go").touch()
    await asyncio.gather(*held)


async def test_a_large_job_that_is_killed_does_not_cost_small_ones_their_worker(make_pool):
    pool = make_pool(3)
    first = await pool.run(os.getpid, timeout=30)
    with pytest.raises(WorkerCrash):
        await pool.run(os.abort, timeout=30, size=MB)
    assert await pool.run(os.getpid, timeout=30) == first


async def test_clients_take_turns(make_pool, tmp_path):
    pool, order = make_pool(), []
    tasks = [await start(pool, "a", jobs.wait_for, tmp_path / "go")]
    for client in "aaabbc":
        tasks.append(await start(pool, client, str, client))
        tasks[-1].add_done_callback(lambda task: order.append(task.result()))
    (tmp_path / "go").touch()
    await asyncio.gather(*tasks)
    assert "".join(order) == "bcabaa"


async def test_a_clients_small_jobs_go_in_order_and_then_its_newest_large_one(make_pool, tmp_path):
    pool, order = make_pool(), []
    tasks = [await start(pool, "a", jobs.wait_for, tmp_path / "go")]
    for name in "AbCd":
        tasks.append(await start(pool, "a", str, name, size=MB * name.isupper()))
        tasks[-1].add_done_callback(lambda task: order.append(task.result()))
    (tmp_path / "go").touch()
    await asyncio.gather(*tasks)
    assert "".join(order) == "bdCA"


@pytest.mark.parametrize("bound", [{"max_queued_jobs": 16}, {"max_queued_bytes": 1600}])
async def test_a_client_can_fill_most_of_the_queue_but_not_all(make_pool, tmp_path, bound):
    pool = make_pool(**bound)
    tasks = [await start(pool, "a", jobs.wait_for, tmp_path / "go", size=100) for _ in range(15)]
    with pytest.raises(Overloaded, match="waiting for the test workers") as refusal:
        await pool.run(abs, -1, timeout=30, size=100)
    assert refusal.value.own_share
    tasks.append(await start(pool, "b", abs, -1, size=100))
    (tmp_path / "go").touch()
    assert (await asyncio.gather(*tasks))[-1] == 1


def test_a_lack_of_file_descriptors_is_found_behind_other_errors():
    error = OSError("All connection attempts failed")
    raise_if_out_of_files(error)
    error.__cause__ = ExceptionGroup("", [OSError(errno.EMFILE, "Too many open files")])
    with pytest.raises(Overloaded, match="file descriptors"):
        raise_if_out_of_files(error)

import asyncio
import os
import shutil
from contextlib import ExitStack

import pytest
from asgiref.sync import sync_to_async
from django.db import connections
from hypothesis import settings as hypothesis

from tests.support.fake_clock import FakeClockLoop
from tests.support.install import Install
from tests.support.services import Redis, new_database
from tests.support.wheel import build_wheel, make_environment
from tests.support.world import World

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")


def pytest_asyncio_loop_factories(config, item):
    return {"fake": FakeClockLoop} if item.get_closest_marker("fake_clock") else {"real": asyncio.SelectorEventLoop}


@pytest.fixture
async def world(transactional_db, settings, tmp_path):
    settings.BOWEN_HOME = tmp_path
    world = World()
    await world.start()
    yield world
    await world.stop()
    connections.close_all()  # each event loop has its own, and so has the thread for Django's views
    await sync_to_async(connections.close_all)()


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    """Copied for each install, which spares it the migrations."""
    with Install(tmp_path_factory.mktemp("migrated")) as install:
        install.run("token", "nobody", "--revoke", check=False)
        return install.home


@pytest.fixture
def install(tmp_path, request):
    """On SQLite or, when TEST_DATABASE_URL is set, on that PostgreSQL server and a Redis of its own."""
    with ExitStack() as stack:
        if server_url := os.environ.get("TEST_DATABASE_URL"):
            services = {"database_url": new_database(server_url), "redis_url": stack.enter_context(Redis()).url}
        else:
            services = {}
            shutil.copytree(request.getfixturevalue("migrated_home"), tmp_path / "home")
        yield stack.enter_context(Install(tmp_path, **services))


@pytest.fixture(scope="session")
def wheel_programs(tmp_path_factory):
    """The programs folder of an environment that holds only the built wheel and what it requires."""
    folder = tmp_path_factory.mktemp("wheel")
    return make_environment(folder / "env", build_wheel(folder), pinned=True)


@pytest.fixture
def installed(tmp_path, wheel_programs):
    """Like `install`, but it runs the wheel, on a new data folder outside the checkout."""
    with Install(tmp_path, program=str(wheel_programs / "bowen")) as install:
        yield install

import asyncio
import gc
import os
import shutil
import tempfile
import time
from contextlib import ExitStack

import pytest
from asgiref.sync import sync_to_async
from django.db import connections
from django.test import TransactionTestCase
from hypothesis import settings as hypothesis

from balancer.core import faults
from balancer.core.log_writer import STDERR
from tests.support.database_reset import take_snapshot
from tests.support.fake_clock import FakeClockLoop
from tests.support.install import Install
from tests.support.loopback import only_loopback
from tests.support.markers import implied_markers
from tests.support.migrated import fill_postgresql, migrate
from tests.support.services import Redis, new_database
from tests.support.wheel import shared_programs
from tests.support.world import World, add_starting_rows

_DAY = 24 * 3600
_LONGEST_SECONDS = {"db": 30, "transactional_db": 30, "install": 120, "installed": 120}  # of a test with that fixture

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")


def pytest_configure(config):
    gc.set_threshold(50_000, 20, 20)  # at Python's own thresholds, collecting takes a tenth of the tests' time
    if "TEST_BUILD_FOLDER" not in os.environ:  # workers inherit it
        folder = tempfile.TemporaryDirectory(prefix="bowen-build-")
        config.add_cleanup(folder.cleanup)
        os.environ["TEST_BUILD_FOLDER"] = folder.name


def pytest_asyncio_loop_factories(config, item):
    return {"fake": FakeClockLoop} if item.get_closest_marker("fake_clock") else {"real": asyncio.SelectorEventLoop}


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        for name in implied_markers(item):
            item.add_marker(name)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call():
    try:
        return (yield)
    finally:
        STDERR.wait_until_written()  # while pytest still captures it


pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call


def pytest_collection_finish():
    gc.freeze()  # the collector need not walk the imported modules again and again


@pytest.fixture(autouse=True)
def no_faults():
    """Faults belong to the process, so one test's would show in the next."""
    yield
    for kind in faults.Kind:
        faults.clear(kind)


@pytest.fixture(autouse=True)
def no_outside_connections(request):
    """Tests invent public addresses. If a change slips past a faked wire, no real host may get the call."""
    if request.node.get_closest_marker("model"):  # these download the model
        yield
        return
    with only_loopback() as refused:
        yield
    assert not refused


@pytest.fixture(autouse=True)
def within_one_day(request):
    """Daily and monthly counts start again at UTC midnight, so a test that could run into it waits until it is past."""
    longest = max((_LONGEST_SECONDS.get(name, 0) for name in request.fixturenames), default=0)
    if (left := _DAY - time.time() % _DAY) < longest:
        time.sleep(left)


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """pytest-django's, but a `transactional_db` test ends by restoring a snapshot. Gives a way to add the built-ins."""
    with django_db_blocker.unblock():
        restore_migrated = take_snapshot("migrated")
        add_starting_rows()
        restore_built_in = take_snapshot("built_in")
        restore_migrated()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", lambda _: restore_migrated())
        yield restore_built_in


@pytest.fixture
def transactional_db(transactional_db, django_db_setup, request):
    if "world" in request.fixturenames:  # here and not in `world`, where it would undo the rows of earlier fixtures
        django_db_setup()


@pytest.fixture
async def world(transactional_db, settings, tmp_path):
    settings.BOWEN_HOME = tmp_path
    settings.BOWEN_ANONYMOUS = "local"  # so that a test can mix callers with and without tokens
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
        migrate(install)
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
        install = stack.enter_context(Install(tmp_path, **services))
        if server_url:
            fill_postgresql(install)
        yield install


@pytest.fixture(scope="session")
def wheel_programs():
    """The programs folder of an environment that holds only the built wheel and what it requires."""
    return shared_programs()


@pytest.fixture
def installed(tmp_path, wheel_programs):
    """Like `install`, but it runs the wheel, on a new data folder outside the checkout."""
    with Install(tmp_path, program=str(wheel_programs / "bowen")) as install:
        yield install

from functools import cache
from types import SimpleNamespace

import pytest

from tests.interop.environments import node_environment, python_environment
from tests.interop.small_site import small_site
from tests.support.install import Install

_CLIENTS = """
from balancer.models import Client
for name, limits in {
    "app": {},
    "spent": {"daily_limit": 0},
    "unlucky": {"allowed_providers": ["exa"]},
    "cut": {"allowed_providers": ["brave", "cutting"]},
}.items():
    print(name, Client.objects.create(name=name, **limits).issue_token())
"""


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    return cache(lambda name: python_environment(tmp_path_factory.mktemp(name), name))


@pytest.fixture(scope="session")
def node(tmp_path_factory):
    return node_environment(tmp_path_factory.mktemp("node"))


@pytest.fixture(scope="session")
def bowen(tmp_path_factory, wheel_programs):
    """The installed wheel, serving. Brave works, and Exa, the only provider of client `unlucky`, is down."""
    yield from _serve(tmp_path_factory, wheel_programs, with_models=False)


@pytest.fixture(scope="session")
def bowen_with_models(tmp_path_factory, wheel_programs):
    """The same, with a model that works, and for client `cut` one that breaks off after a few words."""
    yield from _serve(tmp_path_factory, wheel_programs, with_models=True)


def _serve(tmp_path_factory, wheel_programs, *, with_models):
    with (
        Install(tmp_path_factory.mktemp("bowen"), program=str(wheel_programs / "bowen")) as install,
        small_site() as site,
    ):
        brave = install.add("brave")
        install.add("exa").behaviour.fault = "outage"
        if with_models:
            install.add("model")
            install.add("model", name="cutting").breaks_after = 4
        server = install.serve(BOWEN_FETCH_ALLOW="127.0.0.1/32", BOWEN_LOG_LEVEL="debug")
        tokens = dict(line.split() for line in install.python(_CLIENTS).splitlines())

        def audit(query, columns="client, door, outcome"):
            return install.sql(
                f"SELECT {columns} FROM bowen_balancer_searchlog WHERE query = '{query}' ORDER BY created_at"
            )

        yield SimpleNamespace(
            install=install, server=server, url=server.url, tokens=tokens, site=site, brave=brave, audit=audit
        )
        assert "Traceback" not in server.log

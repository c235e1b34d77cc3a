"""`reading.first`, and a ranker's trust and price, by each of the three ways to set it."""

import pytest

from balancer.models import RankingSettings, RoutingSettings
from bowen.config.errors import SettingsError
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from bowen.console.display import admin_url
from tests.support.console import RANKING, staff
from tests.support.credentials import admin_token, login


def load(folder, text):
    (file := folder / "bowen.yaml").write_text(text)
    import_settings(read_yaml(file), serving=False)


async def test_the_admin_sets_the_first_reader(world):
    await (await staff(world)).submit(admin_url(RoutingSettings), reading_first="vendor")
    assert RoutingSettings.load().reading_first == "vendor"


async def test_the_api_sets_the_first_reader(world):
    await world.http.patch("/api/v1/settings", json={"routing": {"reading_first": "vendor"}}, headers=admin_token())
    assert RoutingSettings.load().reading_first == "vendor"


@pytest.mark.django_db
def test_the_file_sets_the_first_reader_beside_the_other_routing_settings(tmp_path):
    load(tmp_path, "reading: {first: Vendor}\nbalancer: {retry_count: 7}\n")
    assert (RoutingSettings.load().reading_first, RoutingSettings.load().retry_count) == ("vendor", 7)


@pytest.mark.django_db
def test_the_file_cannot_set_another_reader(tmp_path):
    with pytest.raises(SettingsError, match=r"reading\.first"):
        load(tmp_path, "reading: {first: tavily}\n")


async def test_the_admin_sets_a_rankers_trust_and_price(world):
    await (await staff(world)).submit(RANKING, ranker="remote", url="http://rank.sim/", trusted="on", price="0.002")
    await world.sync()
    assert (world.gateway.config.ranking.trusted, world.gateway.config.ranking.price) == (True, 0.002)


@pytest.mark.parametrize(("role", "status"), [("operator", 403), (None, 200)])
async def test_only_a_superuser_or_an_admin_token_may_trust_a_ranker(world, role, status):
    headers = login(role) if role else admin_token()
    reply = await world.http.patch("/api/v1/settings", json={"ranking": {"trusted": True}}, headers=headers)
    assert reply.status_code == status


@pytest.mark.django_db
def test_the_file_sets_a_rankers_trust_and_price(tmp_path):
    load(tmp_path, "ranking: {trusted: true, price: 0}\n")
    assert (RankingSettings.load().trusted, RankingSettings.load().price) == (True, 0)

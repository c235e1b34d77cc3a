import pytest
from django.contrib.auth.models import Group, User

from balancer.models import Client
from bowen.console.display import admin_url
from providers.encryption import encrypt
from providers.models import ApiKey, Provider
from tests.support.console import KEYS, staff

PROXY = "http://user:proxy-password@proxy.sim:3128"


@pytest.mark.parametrize(
    "theirs",
    [
        {"monthly_budget": 7.5},
        {"monthly_budget": None},
        {"enabled": False},
        {"allowed_providers": ["tavily"]},
        {"allowed_providers": []},
        {"defaults": {"language": "zh"}},
    ],
)
async def test_saving_one_field_keeps_what_another_saved_meanwhile(world, theirs):
    await world.add("tavily")
    await world.token(monthly_budget=5, allowed_providers=["tavily", "direct"], defaults={"max_results": 3})
    admin, client = await staff(world), Client.objects.get()
    page = await admin.get(admin_url(client))
    await world.change(client, **theirs)
    page = await admin.save(page, daily_limit="ten")
    await admin.save(page, daily_limit="10")
    assert Client.objects.values("daily_limit", *theirs).get() == {"daily_limit": 10, **theirs}


async def test_a_role_that_was_taken_away_meanwhile_stays_away(world):
    admin, _ = await staff(world), await staff(world, "auditor")
    user = User.objects.get(username="auditor")
    page = await admin.get(admin_url(user))
    assert user.password not in page.html
    user.groups.set(Group.objects.filter(name="viewer"))
    await admin.save(page, email="ada@example.com")
    assert list(User.objects.filter(pk=user.pk).values_list("email", "groups__name")) == [("ada@example.com", "viewer")]


async def test_a_field_that_both_changed_is_replaced_only_on_saving_again(world):
    await world.token(monthly_budget=5)
    admin, client = await staff(world), Client.objects.get()
    page = await admin.get(admin_url(client))
    await world.change(client, monthly_budget=2)
    page = await admin.save(page, monthly_budget="9")
    assert "someone else saved “2” here" in page.errors
    assert Client.objects.get().monthly_budget == 2
    await admin.save(page)
    assert Client.objects.get().monthly_budget == 9


async def test_a_proxy_and_an_address_outlive_an_error(world):
    await world.add("tavily")
    admin, url = await staff(world), admin_url(Provider.objects.get(name="tavily"))
    page = await admin.submit(url, new_proxy=PROXY, base_url="htp://relay.sim")
    assert page.fields()["base_url"] == ["htp://relay.sim"]
    page = await admin.save(page, base_url="http://relay.sim", weight="heavy")
    assert "proxy-password" not in page.html
    await admin.confirm(await admin.save(page, weight="2"))
    assert Provider.objects.get(name="tavily").proxy == PROXY
    assert "Type it anew" in (await admin.submit(url, new_proxy="proxy.sim")).text


async def test_pasted_keys_outlive_an_error_and_no_other_ciphertext_passes_for_them(world):
    admin, key = await staff(world), "BSA" + "a" * 28
    for forged in (encrypt(key), "é"):
        assert "required" in (await admin.post(f"{KEYS}add/", provider="brave", **{"keys-kept": forged})).errors
    await admin.save(await admin.submit(f"{KEYS}add/", keys=key), provider="brave")
    assert ApiKey.objects.get().secret == key

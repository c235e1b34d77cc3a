import os
import subprocess
import sys
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import Group, User
from django.utils import timezone

from balancer.models import Change
from bowen.console.display import admin_url
from providers.models import ApiKey
from tests.support.console import PASSWORD, log_in, staff


async def test_five_wrong_passwords_lock_that_name_out_for_a_while(world):
    for name in ("ada", "lars"):
        User.objects.create_user(name, password=PASSWORD, is_staff=True)
    assert [(await log_in(world.http, "ada", "wrong")).status for _ in range(5)] == [200, 200, 200, 200, 429]
    page = await log_in(world.http, "ada")
    assert (page.status, page.response.headers["retry-after"]) == (429, "900")
    assert "Try again in 15 minutes." in page.text
    assert "wrong" not in AccessAttempt.objects.get().post_data
    assert "You have no role yet." in (await log_in(world.client_for(on_loopback=True), "lars")).text
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert (await log_in(world.http, "ada")).response.url.path == "/admin/"


async def test_a_user_made_in_the_admin_can_log_in_with_their_role(world):
    role = Group.objects.get(name="auditor").pk
    admin = await staff(world)
    await admin.submit("/admin/auth/user/add/", username="ada", password1=PASSWORD, password2=PASSWORD, groups=role)
    assert "Searches" in (await log_in(world.http, "ada")).texts("#nav-sidebar-apps li span")


@pytest.mark.parametrize(
    ("role", "hidden"),
    [
        ("superuser", set()),
        ("operator", {"Searches", "Recordings", "Policy hits", "Seals", "Users", "Groups"}),
        ("auditor", {"Playground", "Users", "Groups"}),
        (
            "viewer",
            {"Compare", "Playground", "Searches", "Recordings", "Policy hits", "History", "Seals", "Users", "Groups"},
        ),
    ],
)
async def test_the_sidebar_offers_only_pages_that_open(world, role, hidden):
    await world.add("tavily")
    await world.token()
    user = await staff(world, role)
    links = {
        link.css("span")[1].text(): link.attributes["href"]
        for link in (await user.get("/admin/")).tree.css("#nav-sidebar-apps a")
    }
    assert len(links) == 29 - len(hidden)
    assert hidden.isdisjoint(links)
    pages = [await user.get(url) for url in links.values()]
    assert {page.status for page in pages} == {200}
    assert any(page.tree.css("[form=bw-post]") for page in pages) == (role != "viewer")


async def test_saving_a_role_unchanged_keeps_its_permissions(world):
    group = Group.objects.get(name="operator")
    before = set(group.permissions.all())
    page = await (await staff(world)).submit(f"/admin/auth/group/{group.pk}/change/")
    assert "changed successfully" in page.text
    assert set(group.permissions.all()) == before


async def test_an_id_that_no_row_can_have_finds_no_page(world):
    await world.add("tavily")
    admin, huge = await staff(world), "9" * 30
    for model, lookup in ((Change, "content_type"), (ApiKey, "provider__id__exact"), (User, "groups__id__exact")):
        assert [(await admin.get(admin_url(model), **{lookup: given})).status for given in (1, huge)] == [200, 404]
    for given in ("x", huge, ""):
        assert (await admin.post(admin_url(ApiKey), action="disable", _selected_action=given)).status == 404
    assert ApiKey.objects.get().enabled


def test_setting_django_up_loads_no_page_of_the_admin(tmp_path):
    code = "import sys, django; django.setup(); print(*sys.modules)"
    env = {"DJANGO_SETTINGS_MODULE": "bowen.settings", "BOWEN_HOME": str(tmp_path), "BOWEN_CONFIG": os.devnull}
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | env, capture_output=True, text=True, check=True
    )
    loaded = {name for name in done.stdout.split() if name.startswith(("unfold.", "bowen.console."))}
    assert loaded == {"bowen.console.apps", "bowen.console.settings"}

"""The sidebar starts small, and search finds every page."""

from balancer.models import Team
from tests.support.console import AUDIT, CACHE, compile_translations, staff

AT_THE_TOP = "#nav-sidebar-apps > ol a span:last-child"
SEARCH = "/admin/search/"


async def test_a_new_install_has_six_links_and_two_folded_groups(world):
    await world.add("tavily")
    await world.search()
    page = await (await staff(world)).get("/admin/")
    assert page.texts(AT_THE_TOP) == ["Dashboard", "Playground", "Providers", "API keys", "Clients", "Searches"]
    assert len(page.texts("#nav-sidebar-apps details:not([open])")) == 2


async def test_a_page_comes_to_the_top_once_it_is_in_use(world):
    Team.objects.create(name="research")
    assert (await (await staff(world)).get("/admin/")).texts(AT_THE_TOP)[6:] == ["Teams", "Spend"]


async def test_the_group_of_the_current_page_is_open(world):
    assert "Cache" in (await (await staff(world)).get(CACHE)).texts("#nav-sidebar-apps details[open] span")


async def test_search_finds_every_page_of_the_sidebar_by_its_chinese_title(world):
    compile_translations()
    admin = await staff(world)
    admin.http.headers["accept-language"] = "zh-CN"
    for link in (await admin.get("/admin/")).tree.css("#nav-sidebar-apps a"):
        found = await admin.get(SEARCH, s=link.css("span")[1].text())
        assert link.attributes["href"] in [each.attributes["href"] for each in found.tree.css("a")]


async def test_search_finds_a_page_by_the_name_of_a_setting(world):
    found = await (await staff(world)).get(SEARCH, s="Privacy")
    assert [each.attributes["href"] for each in found.tree.css("a")] == [AUDIT]


async def test_search_offers_only_pages_that_open(world):
    viewer = await staff(world, "viewer")
    links = [each.attributes["href"] for each in (await viewer.get(SEARCH, s="")).tree.css("a")]
    assert "/admin/policy/try/" in links
    assert {(await viewer.get(link)).status for link in links} == {200}

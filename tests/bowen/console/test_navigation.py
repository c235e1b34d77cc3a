"""The sidebar starts small, and search finds every page."""

from balancer.models import Team
from tests.support.console import AUDIT, CACHE, compile_translations, staff

AT_THE_TOP = "#nav-sidebar-apps > ol a span:last-child"
SEARCH = "/admin/search/"


def links_in(page, selector="a[href]"):
    return {each.attributes["href"] for each in page.tree.css(selector)}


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


async def test_search_knows_every_page_of_the_sidebar(world):
    admin = await staff(world)
    assert links_in(await admin.get("/admin/"), "#nav-sidebar-apps a") < links_in(await admin.get(SEARCH, s=""))


async def test_search_finds_a_page_by_its_chinese_title(world):
    compile_translations()
    admin = await staff(world)
    admin.http.headers["accept-language"] = "zh-CN"
    assert CACHE in links_in(await admin.get(SEARCH, s="缓存"))


async def test_search_finds_a_page_by_the_name_of_a_setting(world):
    found = await (await staff(world)).get(SEARCH, s="Privacy")
    assert links_in(found) == {AUDIT}


async def test_search_offers_only_pages_that_open(world):
    viewer = await staff(world, "viewer")
    links = links_in(await viewer.get(SEARCH, s="")) - links_in(await viewer.get("/admin/"))  # the sidebar has its test
    assert "/admin/policy/try/" in links
    assert {(await viewer.get(link)).status for link in links} == {200}

"""The playground's page that reads a URL."""

import pytest

from tests.support.console import PLAYGROUND, staff

READ = f"{PLAYGROUND}read/"
URL = "https://clay.example/manual"
MANUAL = "## Kilns <img src=x>\n\nA kiln bakes pots.\n\n## Glazes\n\nA glaze melts <script>alert(1)</script>."


@pytest.fixture
async def admin(world):
    (await world.add("tavily")).web[URL] = MANUAL
    return await staff(world)


async def test_an_outline_has_a_button_for_each_section(admin):
    page = await admin.post(READ, urls=URL, outline="")
    assert page.texts("#outline button") == ["Kilns <img src=x>", "Glazes"]


async def test_a_sections_button_shows_it_as_text(admin):
    page = await admin.post(READ, urls=URL, open="glazes")
    assert page.tree.css_first("#outcome pre").text() == MANUAL[MANUAL.index("## Glazes") :]


async def test_a_bad_address_is_named_at_its_field(admin):
    assert "starts with http://" in (await admin.post(READ, urls="kilns")).errors


async def test_reading_is_audited_as_the_playgrounds(world, admin):
    await admin.post(READ, urls=URL)
    assert [(row.operation, row.door) for row in world.rows()] == [("extract", "playground")]

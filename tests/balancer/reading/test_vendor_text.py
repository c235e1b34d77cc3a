import pytest

from balancer.results.clean import page_text

pytestmark = pytest.mark.fake_clock

A, B = "https://clay.example/a", "https://clay.example/b"
CAPTCHA = "# clay.example\n\nVerify you are human by completing the action below."
PICTURED = "See ![a kiln](data:image/png;base64,AAAA)."


async def extract(world, *urls, **fields):
    return (await world.http.post("/api/v1/extract", json={"urls": urls, **fields})).json()


async def test_a_captcha_in_a_vendors_text_is_a_failure(world):
    (await world.add("tavily")).web[A] = CAPTCHA
    reply = await extract(world, A)
    assert not reply["results"] and "tavily: the site sent a challenge" in reply["failed"][0]["error"]


@pytest.mark.parametrize("urls", [[A], [A, B]])
async def test_the_next_vendor_gets_only_the_page_behind_a_captcha(world, urls):
    first, second = await world.add("tavily"), await world.add("exa")
    first.web[A], second.web[A], second.web[B] = CAPTCHA, "Fire slowly.", "Never asked for."
    reply = await extract(world, *urls, providers=["tavily", "exa"])
    texts = {row["url"]: row["content"] for row in reply["results"]}
    assert texts.pop(A) == "Fire slowly." and not reply["failed"] and "Never asked for." not in texts.values()


async def test_a_data_image_in_a_vendors_markdown_leaves_its_alt_text(world):
    (await world.add("tavily")).web[A] = PICTURED
    assert (await extract(world, A))["results"][0]["content"] == "See a kiln."


async def test_the_text_that_comes_with_a_search_result_is_held_to_the_same():
    assert (page_text("", CAPTCHA), page_text("", PICTURED)) == (None, "See a kiln.")

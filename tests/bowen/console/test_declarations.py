"""Typing a declaration, and trying it."""

import re

import pytest
from django.core.exceptions import ValidationError
from django.utils import translation

from bowen.console.declarations import DeclarationField, in_readers_language
from providers.declared.adapter import Http
from providers.models import Provider
from tests.support.console import PROVIDERS, compile_translations, staff

REQUEST, RESPONSE = {"params": {"q": "{query}"}}, {"results": "docs", "url": "link"}
CHINESE = re.compile("[\u4e00-\u9fff]")


@pytest.mark.parametrize(
    "pasted",
    [
        "      path: /find\r\n      json:\r\n        n: 5\r\n",
        "path: /find\r\n      json:\r\n        n: 5",
        "    request:\r\n      path: /find\r\n      json:\r\n        n: 5",
        "request:\r\n      path: /find\r\n      json: {n: 5}",
        "json:\r\n        n: 5\r\n      path: /find",
        "\u00a0\u00a0path: /find\n\u00a0\u00a0json: {n: 5}",
    ],
)
def test_lines_copied_from_a_settings_file_are_read(pasted):
    assert DeclarationField("").clean(pasted) == {"path": "/find", "json": {"n": 5}}


def test_bad_yaml_is_named_by_its_line_in_chinese():
    compile_translations()
    with translation.override("zh-hans"), pytest.raises(ValidationError, match="第 3 行"):
        DeclarationField("").clean("request:\n  path: /find\n  json: ]")


@pytest.mark.parametrize(
    "wrong",
    [
        {"path": "find"},
        {"method": "PUT"},
        {"max_hits": 0},
        {"max_hits": "many"},
        {"topics": "news"},
        {"colour": "red"},
        {"params": {"q": "{qeury}"}},
        {"params": {"q": "{query:upper}"}},
        {"headers": {"Authorization": "Bearer abc"}},
        {"values": {"country": {}}},
    ],
)
def test_what_is_wrong_with_a_declaration_is_said_in_chinese(wrong):
    compile_translations()
    with pytest.raises(ValueError, match=r"^request") as caught:
        Http().declaring(REQUEST | wrong, RESPONSE)
    with translation.override("zh-hans"):
        assert CHINESE.search(in_readers_language(str(caught.value)))


async def try_wiki(admin, **changes):
    row = Provider.objects.get(name="wiki")
    fields = (await admin.get(f"{PROVIDERS}{row.pk}/change/")).fields() | changes
    return await admin.post(f"{PROVIDERS}try/", try_id=row.pk, try_query="kiln", **fields)


@pytest.mark.parametrize("response", ["results: data.docs", "results: nowhere\nurl: link"])
async def test_try_names_a_mistake_in_the_readers_language(world, response):
    compile_translations()
    await world.add("http", name="wiki")
    admin = await staff(world)
    admin.http.headers["accept-language"] = "zh-CN"
    [alert] = (await try_wiki(admin, response=response)).texts("[role=alert]")
    assert CHINESE.search(alert.rpartition(": ")[2])


async def test_try_warns_of_a_path_that_matches_nothing(world):
    await world.add("http", name="wiki")
    page = await try_wiki(await staff(world), response="results: data.docs\nurl: link\ntitle: name\nsnippet: txet")
    assert page.texts("[role=alert]") == ["No result has text at `txet` (response.snippet)"]


async def test_try_goes_on_to_a_key_that_works(world):
    wiki = await world.add("http", name="wiki", keys=0)
    keys = ["revoked-key-number-one", "revoked-key-number-two", wiki.new_key()]
    Provider.objects.get(name="wiki").add_keys(keys)
    page = await try_wiki(await staff(world))
    assert len(page.texts("#parsed a")) == 5
    assert not any(key in page.html for key in keys)


@pytest.mark.parametrize("key_number", [None, 0])
async def test_try_calls_nothing_that_is_held_open(world, key_number):
    wiki = await world.add("http", name="wiki")
    await world.change(await world.breaker("wiki", key_number), held=True)
    [alert] = (await try_wiki(await staff(world))).texts("[role=alert]")
    assert "held open" in alert and wiki.calls == []

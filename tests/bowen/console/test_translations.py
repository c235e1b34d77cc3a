import ast
import re
from pathlib import Path

import pytest
import unfold
from babel.messages.pofile import read_po
from django.utils.translation import trans_real
from django.utils.translation.template import templatize

from providers.registry import ADAPTERS
from tests.support.console import CATALOGUE, KEYS, compile_translations, staff

ROOT = Path(__file__).parents[3]
OURS = [ROOT / name for name in ("bowen", "mcpapi", "balancer", "providers", "templates")]
UNFOLD = Path(unfold.__file__).parent

_MARKERS = ("_", "gettext", "gettext_lazy", "gettext_noop", "ngettext")
_CALL = re.compile(r"""(?:\bn?gettext|\b_)\((u?'(?:[^'\\]|\\.)*'|u?"(?:[^"\\]|\\.)*")""")
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\w*\}")


def strings_in(folder):
    for file in folder.rglob("*"):
        if {"contrib", "unfold_crispy", "migrations"} & set(file.relative_to(folder).parts):
            continue
        if file.suffix == ".py" and "gettext" in file.read_text("utf-8"):
            for node in ast.walk(ast.parse(file.read_text("utf-8"))):
                marked = isinstance(node, ast.Call) and getattr(node.func, "id", "") in _MARKERS
                if marked and isinstance(node.args[0], ast.Constant):
                    yield node.args[0].value
        elif file.suffix == ".html":
            yield from map(ast.literal_eval, _CALL.findall(templatize(file.read_text("utf-8"))))


@pytest.fixture(scope="module")
def wanted():
    found = {text for folder in (*OURS, UNFOLD) for text in strings_in(folder)}
    return found | {adapter.notice for adapter in ADAPTERS.values() if adapter.notice}


@pytest.fixture(scope="module")
def ours():
    with CATALOGUE.open("rb") as source:
        return [message for message in read_po(source) if message.id]


@pytest.fixture(autouse=True)
def compiled():
    compile_translations()
    trans_real._translations.clear()


def test_every_string_has_a_chinese_translation(wanted):
    catalogue = trans_real.translation("zh-hans")._catalog  # Bowen's, and Django's own
    assert {"Search is healthy", "monthly budget", "Type to search"} <= wanted
    assert sorted(text for text in wanted if not (catalogue.get(text) or catalogue.get((text, 0)))) == []


def test_the_catalogue_holds_nothing_unused(wanted, ours):
    assert [message.id for message in ours if not message.pluralizable and message.id not in wanted] == []


def test_translations_keep_their_placeholders(ours):
    for message in ours:
        source, chinese = (message.id[0], message.string[0]) if message.pluralizable else (message.id, message.string)
        assert sorted(_PLACEHOLDER.findall(source)) == sorted(_PLACEHOLDER.findall(chinese)), source


@pytest.mark.parametrize(
    ("language", "words"),
    [("zh-CN,zh;q=0.9", ("添加密钥", "微软")), ("zh-TW", ("添加密钥",)), ("de", ("Add keys", "Microsoft retired"))],
)
async def test_pages_follow_the_browsers_language(world, language, words):
    admin = await staff(world)
    admin.http.headers["accept-language"] = language
    page = await admin.get(f"{KEYS}add/")
    assert all(word in page.text for word in words)

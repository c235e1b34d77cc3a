import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from pagetext.formats.parse import parse_page
from pagetext.pages import MAX_PAGE_CHARS, Fetched
from providers.direct.document import read_document


def parse(body, media_type="text/html", charset=None):
    return parse_page(Fetched("https://clay.example/", media_type, charset, body), "markdown")


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("euc-kr", "cp949", "똠방각하"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("windows-874", "cp874", "ภาษาไทย…"),
        ("tis-620", "cp874", "ภาษาไทย…"),
        ("gb2312", "gb18030", "镕𠀀"),
        ("x-sjis", "cp932", "①髙"),
        ("latin1", "cp1252", "“café” €"),
        ("iso-8859-9", "cp1254", "ğ€"),
        ("x-mac-cyrillic", "mac_cyrillic", "Глина"),
        ("punycode", "utf-8", "陶瓷"),
    ],
)
def test_every_label_is_decoded_as_a_browser_does(label, codec, text):
    assert parse(f"<p>{text}".encode(codec), charset=label).content == text
    assert parse(f'<meta charset="{label}"><p>{text}'.encode(codec)).content == text


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_wins_over_the_header(codec):
    assert parse("陶瓷".encode(codec), "text/plain", "latin1").content == "陶瓷"


def test_invisible_characters_go_and_joiners_stay():
    assert parse("ki\u200bl\u00adn\U000e0041 می\u200cرود".encode(), "text/plain").content == "kiln می\u200cرود"


def test_a_huge_text_is_cut_with_a_note():
    document = parse(b"a" * (MAX_PAGE_CHARS + 1), "text/plain")
    assert (len(document.content), "4,000,000 characters" in document.note) == (MAX_PAGE_CHARS, True)


async def test_a_huge_text_of_short_lines_fits_a_workers_memory_as_plain_text():
    page = Fetched("https://clay.example/glazes.txt", "text/plain", "utf-8", b"- a\n" * 4_750_000)
    document = await read_document(page, "text", asyncio.get_running_loop().time() + 60, links=False)
    assert len(document.content) == MAX_PAGE_CHARS


def test_loading_the_parsers_prints_nothing_and_loads_no_django():
    code = "import sys, pagetext.formats.html.page, providers.direct.document; assert 'django' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""


def test_the_web_process_reads_pages_without_loading_a_parser():
    code = """
import asyncio, ipaddress, sys
from django.conf import settings
settings.configure(
    BOWEN_PAGE_RESOLVER="providers.direct.guard.look_up",
    BOWEN_PAGE_TRANSPORT="providers.direct.fetch.network_transport",
    BOWEN_FETCH_ALLOW=[ipaddress.ip_network("127.0.0.1/32")])
from bowen.demo.simulators.pdf import write_pdf
from tests.providers.direct.site import Site, article, read
with Site() as site:
    result = asyncio.run(read("extract", site.add("/", article("Kilns")), site.add("/a", write_pdf(["Cones"]))))
    site.add("/robots.txt", "User-agent: *\\nDisallow: /a", content_type="text/plain")
    assert asyncio.run(read("map", site.url)).pages
print(len(result.pages), {"pypdfium2", "pdf_inspector", "anydoc", "feedparser", "w3lib", "protego"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, cwd=Path(__file__).parents[3])
    assert done.stdout.decode().strip() == "2 set()"


def test_a_source_file_is_one_block_of_code():
    page = Fetched("https://clay.example/kiln.py", "text/plain", None, b"# Fires\ndef fire():\n    pass\n")
    assert parse_page(page, "markdown").content == "```python\n# Fires\ndef fire():\n    pass\n```"
    assert parse_page(page, "text").content == page.body.decode()


def test_a_markdown_file_keeps_only_the_alt_text_of_a_data_image():
    assert parse(b"See ![a kiln](data:image/png;base64,AAAA).", "text/markdown").content == "See a kiln."


async def test_a_manual_of_20_mib_and_a_million_tags_is_read_within_a_worker_s_memory():
    entry = '<dt id="a"><code class="literal name">fire</code></dt><dd><p class="entry first">%s</p></dd>' % ("é " * 24)
    body = f"<dl>{entry * 124_000}".encode()
    assert len(body) > 19 * 2**20 and body.count(b"<") > 990_000
    page = Fetched("https://clay.example/", "text/html", "utf-8", body)
    document = await read_document(page, "markdown", asyncio.get_running_loop().time() + 300, links=False)
    assert document.content.startswith("## fire {#a}\n\né é")

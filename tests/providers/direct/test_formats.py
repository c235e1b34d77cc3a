import pytest

from bowen.demo.simulators.office import WORD_TYPE, paragraph, write_docx
from bowen.demo.simulators.pdf import write_pdf
from providers.direct.body import MAX_DOCUMENT_BYTES
from tests.providers.direct.site import read


@pytest.mark.parametrize("media_type", [WORD_TYPE, "application/zip", "image/png", "text/html", ""])
async def test_a_word_file_is_read_under_any_type(site, media_type):
    result = await read("extract", site.add("/a", write_docx(paragraph("Kilns", 1)), content_type=media_type))
    assert [page.content for page in result.pages] == ["# Kilns"]


@pytest.mark.parametrize("megabytes", [6, 22])
async def test_a_large_pdf_is_read_as_a_forced_download(site, megabytes):
    body = write_pdf(["Cone six"]).replace(b"\n", b"\n%" + b"x" * megabytes * 10**6 + b"\n", 1)
    url = site.add("/a", body, content_type="application/force-download", content_length=len(body))
    assert "Cone six" in (await read("extract", url)).pages[0].content


async def test_a_document_over_the_limit_is_refused_before_it_is_sent(site):
    url = site.add("/a", None, content_type=WORD_TYPE, content_length=MAX_DOCUMENT_BYTES + 1)
    assert [each.error for each in (await read("extract", url)).failed] == ["the document is over the limit of 32 MiB"]

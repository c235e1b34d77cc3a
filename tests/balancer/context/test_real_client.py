"""`context` as its users meet it: real processes, no key, and a site on loopback."""

import json

from bowen.demo.simulators.messages import html_reply
from bowen.demo.simulators.pdf import write_pdf
from tests.providers.direct.site import FILLER, article
from tests.support.mcp_clients import official_client

FACT = "The Harwick kiln was first fired in 1847."


def results_page(*urls):
    hit = '<div class="web-result"><a class="result__a" href="{}">Harwick kiln {}</a></div>'
    return html_reply(f'<div id="links">{"".join(hit.format(url, n) for n, url in enumerate(urls))}</div>')


async def test_with_no_key_a_client_gets_cited_passages_from_a_pdf_beside_a_page_that_hangs(install, site):
    pdf = site.add("/report.pdf", write_pdf([FILLER, FACT], title="Report"), content_type="application/pdf")
    page = results_page(site.add("/hangs", None), site.add("/shop", article("Shop")), pdf)
    install.add("duckduckgo").behaviour.canned = [page] * 2
    install.env["BOWEN_FETCH_ALLOW"] = "127.0.0.1/32"

    async with official_client("stdio", install) as client:
        result = await client.call_tool("web_context", {"query": "when was the Harwick kiln first fired"})
    text = result.content[0].text
    assert not result.is_error and FACT in text.partition(f" {pdf}\n")[2].partition("\n\n[")[0], text
    assert "\n[1] Harwick kiln 2 " in text and "1 of 3 pages were not read" in text and "too slow" in text

    done = install.run("context", "Harwick", "kiln", "--queries", "first fired", "--read-top", "0", "--json")
    assert json.loads(done.stdout)["query"] == "Harwick kiln"
    assert install.audit("door, operation, outcome")[0] == ("stdio", "context", "partial")
    assert install.audit("door, query")[1] == ("cli", "Harwick kiln | first fired")

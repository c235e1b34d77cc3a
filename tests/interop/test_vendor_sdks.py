"""One search through a vendor's library and through Bowen, to one simulator: they must ask alike, and read alike."""

from urllib.parse import urlsplit

import pytest

from bowen.demo.simulators import SIMULATORS, SimulatorHost
from providers.http.transport import HttpTransport
from providers.registry import ADAPTERS
from providers.values import Endpoint
from tests.providers.adapters.harness import DATES, query

pytestmark = pytest.mark.interop

TEXT = "kiln & glaze 釉"
# For each kind, the optional fields that its library fills in unasked, and that Bowen leaves out.
DEFAULTS = {
    "serpapi": {},
    "linkup": {},
    "you": {"extraction": {"extraction_mode": "highlights"}, "knowledge": "core", "language": "EN"},
    "parallel": {},
    "kagi": {"format": "json", "safe_search": True},
    "ollama": {},
    "zhipu": {},
    "qianfan": {
        "enable_corner_markers": True,
        "enable_followup_queries": False,
        "response_format": "auto",
        "stream": False,
    },
    "openalex": {},
    "arxiv": {"id_list": "", "sortOrder": "descending"},
}


@pytest.mark.parametrize("kind", DEFAULTS)
async def test_bowen_asks_and_reads_as_the_vendors_library_does(python, kind):
    adapter, sim, host = ADAPTERS[kind], SIMULATORS[kind](), SimulatorHost()
    real, key, url = urlsplit(adapter.base_url), sim.new_key(), host.start(sim)
    filters = {**DATES, "include_domains": ("clay.example",), "country": "DE"}
    asked = query(TEXT, topic=min(adapter.topics), **filters)
    transport = HttpTransport()
    try:
        found = await adapter.search(asked, Endpoint(url + real.path, key), transport.send)
        sdk = python("qianfan" if kind == "qianfan" else "vendors")
        theirs = sdk.client("vendor_sdks.py", kind=kind, key=key, query=TEXT, port=urlsplit(url).port)
    finally:
        await transport.close()
        host.close()

    by_bowen, by_sdk = sim.calls
    assert theirs["addresses"] == [f"{real.scheme}://{real.netloc}{by_bowen.path}"]
    assert (by_bowen.method, by_bowen.key, by_bowen.status) == (by_sdk.method, by_sdk.key, 200)
    assert DEFAULTS[kind] | (by_bowen.json or by_bowen.params) == (by_sdk.json or by_sdk.params)
    assert [hit.url for hit in found.hits] == theirs["urls"] != []

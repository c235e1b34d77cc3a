import pytest

from tests.providers.adapters.harness import DATES, failure, parsed, sent


async def test_dialect():
    call, _ = await sent("brave", **DATES, language="ja", include_domains=("a.example", "b.example"))
    assert call.query == "kiln glaze (site:a.example OR site:b.example)"
    assert (call.params["freshness"], call.params["search_lang"]) == ("2026-03-02to2026-03-09", "jp")


async def test_operators_never_push_the_query_out():
    call, found = await sent("brave", " ".join(["ash"] * 60), exclude_domains=("ads.example",))
    assert call.query.split() == ["ash"] * 50
    assert "shortened" in found.notes[0]
    assert "exclude_domains" in found.notes[1]


async def test_a_country_outside_its_list_is_noted():
    call, found = await sent("brave", country="IS")
    assert "country" not in call.params
    assert found.notes == ["Brave could not apply country: IS is not on its list."]


async def test_snippets_lose_their_markup():
    row = {"url": "https://clay.example/", "description": "<strong>Salt</strong> &amp; soda firing"}
    assert (await parsed("brave", {"web": {"results": [row]}})).hits[0].snippet == "Salt & soda firing"


@pytest.mark.parametrize(
    ("status", "code", "outcome", "wait"),
    [
        (429, "RATE_LIMITED", "throttled", 1),
        (429, "QUOTA_LIMITED", "spent", 900),
        (403, "PLAN", "refused", None),
    ],
)
async def test_errors(status, code, outcome, wait):
    body = {"errors": [{"code": code, "detail": "See your quota"}]}
    error = await failure("brave", body, status, {"x-ratelimit-reset": "1, 900"})
    assert (error.outcome, error.retry_after) == (outcome, wait)


async def test_it_takes_greek():
    call, found = await sent("brave", country="GR", language="el")
    assert (call.params["country"], call.params["search_lang"], found.notes) == ("GR", "el", [])


async def test_paths_and_file_types_go_as_operators():
    sites = {"include_domains": ("a.example",), "include_paths": ("a.example/x",), "exclude_paths": ("a.example/x/y",)}
    call, _ = await sent("brave", **sites, filetypes=("doc", "pdf"), page=3)
    assert call.query == "kiln glaze site:a.example/x (filetype:doc OR filetype:pdf) -site:a.example/x/y"
    assert call.params["offset"] == "2"

"""Recordings in the admin and the management API."""

from balancer.models import Change, Client, Recording
from bowen.console.admins.recordings import RecordingAdmin
from bowen.demo.simulators.messages import json_reply
from tests.support.console import CLIENTS, SEARCHES, staff
from tests.support.credentials import admin_token
from tests.support.recordings import as_client, ask, exported

RECORDINGS = "/admin/bowen_balancer/recording/"
MARKUP = '<img src=x onerror="alert(1)">'


def links(page, selector):
    return [node.attributes["href"] for node in page.tree.css(selector)]


async def test_an_auditor_reads_every_kind_of_call_as_text_and_exports(world, monkeypatch):
    tavily = await world.add("tavily")
    tavily.behaviour.canned = [
        json_reply({"results": [{"title": "T", "url": "https://a.example/", "content": "Salt"}]})
    ]
    await as_client(world)
    name, site = f"潮汐 {MARKUP}", {"url": "https://a.example/"}
    for _ in range(2):
        await ask(world, MARKUP, recording=name, time_range="week", headers={"X-Bowen-User": MARKUP})
    for path, body in {
        "context": {"query": "why"},
        "extract": {"urls": site["url"]},
        "crawl": site,
        "map": site,
    }.items():
        await world.http.post(
            f"/api/v1/{path}", json=body | {"recording": name, "providers": "tavily", "fallback": False}
        )
    monkeypatch.setattr(RecordingAdmin, "list_per_page", 3)
    auditor = await staff(world, "auditor")

    listing = await auditor.get(RECORDINGS)
    assert f"{name} app 5 " in listing.text and "Delete" not in listing.text
    first = await auditor.get(links(listing, "#result_list th a[href$='/change/']")[0])
    second = await auditor.get(first.response.url.path, page=2)
    assert f'{MARKUP} time_range: "week"' in first.text and links(first, "[rel=next]") == ["?page=2"]
    calls = [await auditor.get(link) for page in (first, second) for link in links(page, "#calls a")]
    assert len(calls) == 5 and all(links(page, "#results a") for page in calls) and "Salt" in calls[0].text
    assert not any(page.tree.css("img[src=x]") for page in (listing, first, *calls))
    assert (await auditor.get(SEARCHES)).text.count("From a recording") == 1

    download = (await auditor.get(links(first, "a[href$='/export/']")[0])).response
    assert Change.objects.filter(actor_email="auditor").get().event == "export"
    assert download.content == exported(name) and download.headers["content-disposition"].endswith(".jsonl")
    for missing in (f"9{'9' * 30}/export/", f"{Recording.objects.get().pk}/call/9{'9' * 30}/", "x/change/"):
        assert (await auditor.get(RECORDINGS + missing)).status == 404


async def test_a_deletion_is_confirmed_and_is_in_the_history(world):
    await world.add("tavily")
    await as_client(world)
    await ask(world)
    admin, path = await staff(world), f"{RECORDINGS}{Recording.objects.get().pk}/delete/"
    owner = await admin.get(f"{CLIENTS}{Client.objects.get().pk}/delete/")
    assert "Recordings that will be deleted too: 1." in owner.html
    assert "Recorded calls: 1" in (await admin.get(path)).text
    await admin.post(path, post="yes")
    change = Change.objects.first()
    assert (change.event, change.who, change.object_repr) == ("delete", "superuser", "run (app)")
    await ask(world, replay=True, status=404)


async def test_the_api_finds_exports_and_deletes_a_recording(world):
    await world.add("tavily")
    await as_client(world)
    for name in ("other", "run"):
        await ask(world, recording=name)
    world.http.headers.update(admin_token())
    [row] = (await world.http.get("/api/v1/recordings?client=app&name=run")).json()["results"]
    assert (row["name"], row["call_count"]) == ("run", 1)
    assert (await world.http.get(f"/api/v1/recordings/{row['id']}/export")).content == exported()
    assert (await world.http.delete(f"/api/v1/recordings/{row['id']}")).status_code == 204
    assert Recording.objects.get().name == "other"

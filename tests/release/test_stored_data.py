"""Today's code opens what each release stored. `make test-postgres` runs these on the PostgreSQL dumps."""

import base64
import json
from datetime import datetime

import httpx
import pytest

from tests.proxies.admin_browser import submit
from tests.release.formats import FORMATS, bearer, copy_spool, password, spooled_rows
from tests.release.scenario import AWKWARD_QUERY
from tests.release.upgrade import upgrade, wait_for_replay
from tests.release.upstreams import key

pytestmark = [pytest.mark.processes, pytest.mark.database]

SEARCHES = "bowen_balancer_searchlog"
# A later version may add rows to these as it starts. It may add none to the others, and change none anywhere.
GROWING = {
    "django_migrations",
    "django_content_type",
    "auth_permission",
    "auth_group_permissions",
    "bowen_balancer_imported",
    SEARCHES,
}
WITH_A_PAGE_A_ROW = [
    *(f"bowen_providers_{name}" for name in ("provider", "apikey")),
    *(f"bowen_balancer_{name}" for name in ("client", "scene", "searchlog", "team", "person", "app", "sink")),
    *(f"bowen_balancer_{name}" for name in ("clientpolicy", "recording")),
]
# Columns that the fixtures leave at a default which has since moved. test_moved_defaults.py covers them.
MOVED_DEFAULTS = {"bowen_balancer_signinsettings": {"max_age"}}
# Guards that format 2's file misspells, so that the release left them off: each table's row, column and meant value.
MISSPELT = {
    "bowen_providers_provider": ({"name": "handbook"}, "private", True),
    "bowen_balancer_policysettings": ({"id": 1}, "personal_data", "redact"),
    "bowen_balancer_team": ({"name": "support"}, "monthly_budget", 20),
}
# Built-in providers that the releases did not have.
FREE_TIERS = ("exa_free", "parallel_free", "tavily_free")
# Counters that only tell processes to reload.
NOT_DATA = {"bowen_balancer_revision"}


@pytest.fixture(scope="module", params=FORMATS, ids=lambda folder: folder.name)
def upgraded(request, tmp_path_factory):
    with upgrade(request.param, tmp_path_factory.mktemp("upgraded")) as upgraded:
        yield upgraded


def test_every_row_is_as_the_release_left_it(upgraded):
    old_kinds = {row["id"] for row in upgraded.before["django_content_type"]}

    def rows(snapshot, table):
        if table == "auditlog_logentry":  # the first row of a new model has its entry in the history
            return [row for row in snapshot[table] if row["content_type_id"] in old_kinds]
        if table == "bowen_balancer_imported":  # it holds a hash of each address, and the simulators' port is new
            return [row for row in snapshot[table] if not row["path"].endswith("/base_url")]
        moved = MOVED_DEFAULTS.get(table, ())
        return [{name: value for name, value in row.items() if name not in moved} for row in snapshot[table]]

    added = {row["id"] for row in upgraded.after["bowen_providers_provider"] if row["kind"] in FREE_TIERS}
    misspelt = MISSPELT if upgraded.folder.name == "format_2" else {}
    for table in sorted(upgraded.before.keys() - NOT_DATA):
        before, after = rows(upgraded.before, table), rows(upgraded.after, table)
        if table in misspelt:
            which, column, meant = misspelt[table]
            before = [row | {column: meant} if which.items() <= row.items() else row for row in before]
        if column := {"bowen_providers_provider": "id", "bowen_balancer_breaker": "provider_id"}.get(table):
            after = [row for row in after if row[column] not in added]
        if table == "auditlog_logentry":
            assert len(after) == len(before) + len(misspelt) + len(FREE_TIERS)
            after = sorted(after, key=lambda row: row["id"])[: len(before)]
        assert [row for row in before if row not in after] == [], table
        assert table in GROWING or [row for row in after if row not in before] == [], table
    upgraded.install.run("migrate", "--check")  # which fails if a migration is left


def test_the_free_tiers_are_added_switched_off(upgraded):
    rows = [row for row in upgraded.after["bowen_providers_provider"] if row["kind"] in FREE_TIERS]
    assert {row["name"]: row["enabled"] for row in rows} == dict.fromkeys(FREE_TIERS, False)


def test_the_spool_is_replayed_whole_and_exactly_once(upgraded):
    spooled = spooled_rows(upgraded.install, upgraded.folder)
    assert len(upgraded.after[SEARCHES]) - len(upgraded.before[SEARCHES]) == len(spooled) == 3
    for row in spooled:
        stored = upgraded.read(f"searches/{row['id']}")
        assert datetime.fromisoformat(stored["created_at"]).timestamp() == pytest.approx(row["created_at"], abs=0.001)
        expected = {name: json.loads(row[name]) for name in ("options", "attempts", "urls")}
        expected = row | expected | {"called": row["called"].strip(",").split(","), "created_at": stored["created_at"]}
        assert {name: stored[name] for name in row} == expected

    ids = upgraded.install.audit("id")
    copy_spool(upgraded.install, upgraded.folder)  # as after a crash between storing the rows and deleting the files
    wait_for_replay(upgraded.install)
    assert upgraded.install.audit("id") == ids


@pytest.mark.parametrize(
    ("provider", "kind", "header", "mode"),
    [
        ("tavily", "tavily", "authorization", "first"),
        ("brave", "brave", "x-subscription-token", "first"),
        ("tavily_mcp", "tavily_mcp", "authorization", "first"),
        ("main-gateway", "llm", "authorization", "answer"),
    ],
)
def test_a_stored_key_is_decrypted_and_sent(upgraded, provider, kind, header, mode):
    if provider in ("tavily_mcp", "main-gateway"):
        upgraded.change(f"providers/{provider}", price=0)  # the upgrade's step, since a budget applies
    assert upgraded.search("tides", provider, mode=mode).json()["provider"] == provider
    assert upgraded.upstreams.sent_to(f"{kind}/" if kind == "tavily" else kind)[-1].headers[header].endswith(key(kind))


def test_keys_and_providers_that_were_out_of_use_stay_so(upgraded):
    for _ in range(4):
        assert upgraded.search("tides").status_code == 200
    assert upgraded.search("tides", "exa").status_code == 502  # an operator holds its breaker open

    sent = {request.headers["x-subscription-token"] for request in upgraded.upstreams.sent_to("brave")}
    assert (sent, upgraded.upstreams.sent_to("exa")) == ({key("brave")}, [])
    assert not any(each["mask"].endswith("gone") for each in upgraded.read("keys")["results"])  # still in keys.json


def test_an_account_keeps_its_quota_and_its_encrypted_proxy(upgraded):
    assert [upgraded.search("tides", "serper").status_code for _ in range(2)] == [200, 502]

    (request,) = upgraded.upstreams.sent_to("serper")
    assert request.headers["x-api-key"] in (key("serper", "acc1"), key("serper", "acc2"))
    assert base64.b64decode(request.headers["proxy-authorization"].split()[1]) == b"bowen:simulated@password"


def test_each_token_does_what_it_did(upgraded):
    working = dict.fromkeys(("default", "ops", "research", "rotated", "rotated-old", "lapsed"), 200)
    refused = dict.fromkeys(("lapsed-old", "revoked", "expired", "paused"), 401)
    assert {name: upgraded.search("tides", client=name).status_code for name in working | refused} == working | refused

    assert upgraded.search("tides", client="research").json()["total_count"] == 2  # its own default
    assert upgraded.search("tides", "tavily", client="research").status_code == 403
    assert upgraded.server.http.get("/api/v1/keys", headers=bearer("default")).status_code == 403


def test_limits_go_on_from_the_stored_usage(upgraded):
    assert upgraded.search("tides", client="monthly", headers={"x-bowen-run": "looping"}).status_code == 429
    for client, provider in {"daily": "brave", "monthly": "brave", "thrifty": "almanac"}.items():
        assert [upgraded.search("tides", provider, client).status_code for _ in range(2)] == [200, 429], client


def test_old_searches_are_found_by_their_words_and_the_history_is_served(upgraded):
    def queries(**filters):
        return [row["query"] for row in upgraded.read("searches", **filters)["results"]]

    assert queries(text="大潮") == queries(end_user="韩梅梅") == ["钱塘江大潮的时间"]
    assert queries(text="停电") == ["停电时的搜索"]
    assert queries(text="été") == [AWKWARD_QUERY] * 3

    served = {row["id"] for row in upgraded.read("history", limit=1000)["results"]}
    assert served >= {row["id"] for row in upgraded.before["auditlog_logentry"]}


def test_staff_keep_their_passwords_roles_and_sessions(upgraded):
    searches = "/admin/bowen_balancer/searchlog/"
    for user, status in {"viewer": 403, "auditor": 200, "李雷": 200}.items():
        with httpx.Client(base_url=upgraded.server.url, timeout=60, trust_env=False) as http:
            submit(http, http.get("/admin/login/"), username=user, password=password(user))
            assert http.get(searches).status_code == status, user

    (session,) = upgraded.before["django_session"]
    cookie = {"cookie": f"bowen_session={session['session_key']}"}
    assert upgraded.server.http.get(searches, headers=cookie).status_code == 200


def test_the_admin_shows_every_old_row(upgraded):
    (session,) = upgraded.before["django_session"]
    cookie = {"cookie": f"bowen_session={session['session_key']}"}
    pages = ["/admin/", "/admin/bowen_balancer/change/"]
    for table in WITH_A_PAGE_A_ROW:
        address, rows = f"/admin/{'/'.join(table.rsplit('_', 1))}/", upgraded.before.get(table, ())
        pages += [address, *(f"{address}{row['id']}/change/" for row in rows)]

    statuses = {page: upgraded.server.http.get(page, headers=cookie).status_code for page in pages}
    assert {page: status for page, status in statuses.items() if status != 200} == {}


def test_an_alert_left_unsent_reaches_the_encrypted_channel(upgraded):
    upgraded.run_task("send_alerts")

    titles = [json.loads(request.body)["title"] for request in upgraded.upstreams.sent_to("alerts")]
    assert sum("内网" in title for title in titles) == 1
    assert not any("void" in title for title in titles)  # the release sent that one


def test_the_releases_rows_are_sealed_as_they_stand(upgraded):
    upgraded.install.run("audit", "seal")
    tables = (SEARCHES, "auditlog_logentry", "bowen_balancer_refusedaccess")
    rows = sum(len(upgraded.install.sql(f"SELECT id FROM {table}")) for table in tables)
    assert f"The audit is intact. Rows: {rows}." in upgraded.install.run("audit", "verify").stdout


def test_a_plug_in_written_for_the_release_works_unchanged(upgraded):
    reply = upgraded.search("tides", "almanac", language="de", country="CH", time_range="week").json()

    assert [(row["title"], row["snippet"], row["published"]) for row in reply["results"]] == [
        ("Tides", "High water at noon.", "2026-03-02")
    ]
    assert reply["notes"] == ["Almanac could not apply country: it has no tides.", "From the almanac."]
    request = upgraded.upstreams.sent_to("almanac/find")[-1]
    assert request.headers["x-token"] == key("almanac")
    assert {name: request.params[name] for name in ("text", "shelf", "lang", "days")} == {
        "text": "tides",
        "shelf": "潮汐",
        "lang": "de",
        "days": "7",
    }
    assert upgraded.read(f"searches/{reply['id']}")["cost"] == 0.5  # the two credits that it reported

    assert upgraded.search("moon", "almanac").json()["error"]["attempts"][0]["outcome"] == "refused"
    (stored,) = upgraded.read("keys", provider="almanac")["results"]
    upgraded.server.http.post(f"/api/v1/keys/{stored['id']}/check", headers=bearer("ops")).raise_for_status()
    assert upgraded.install.sql(f"SELECT remaining FROM bowen_balancer_keycheck WHERE key_id = {stored['id']}") == [
        (40,)
    ]
    assert upgraded.upstreams.sent_to("almanac/balance")

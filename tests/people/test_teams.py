import asyncio
import csv
import io
from datetime import UTC, datetime

import pytest
import yaml

from balancer.backoffice.erase import erase
from balancer.core.callers import hash_token
from balancer.models import Client, SignInSettings, Team, Usage
from bowen.config.errors import SettingsError
from bowen.config.importer import import_settings
from bowen.config.yaml_file import read_yaml
from tests.support.console import staff
from tests.support.credentials import admin_token, bearer, login
from tests.support.mcp_clients import sse_stream
from tests.support.people import access_token, search
from tests.support.services import eventually

TOKEN = "a-token-from-a-file"
MAKE_PEOPLE = """
from datetime import timedelta
from django.contrib.auth.models import User
from balancer.models import Person, Team
from balancer.people.tokens import issue_personal_token
for name in ("ada", "lars"):
    person = Person.objects.create(user=User.objects.create_user(name), team=Team.objects.get())
    print(issue_personal_token(person, "script", timedelta(days=1)))
"""


@pytest.fixture
def research(transactional_db):
    return Team.objects.create(name="research")


async def test_a_budget_holds_across_clients_and_people(world, issuer, research):
    tavily = await world.add("tavily", price=0.01, rate_limit="")
    await world.change(research, monthly_budget=0.25)
    tokens = [
        access_token("ada", team=research),
        await world.token("a", team=research),
        await world.token("b", team=research),
    ]
    replies = await asyncio.gather(*(search(world, tokens[n % 3], f"tides {n}") for n in range(40)))
    assert sorted(each.status_code for each in replies) == [200] * 25 + [429] * 15
    assert ("This team's monthly budget of $0.25" in (await search(world, tokens[0])).text, len(tavily.calls)) == (
        True,
        25,
    )
    assert (await search(world, await world.token("outsider"))).status_code == 200


async def test_each_member_gets_the_stricter_of_its_own_and_the_teams_rules(world, issuer, research):
    await world.add("tavily"), await world.add("brave"), await world.add("exa")
    terms = [{"match": "falcon", "action": "block"}]
    await world.change(research, member_daily_limit=2, allowed_providers=["brave", "exa"], terms=terms)
    ada = access_token("ada", team=research)
    strict = await world.token("strict", team=research, daily_limit=1, allowed_providers=["tavily", "exa"])
    apart = await world.token("apart", team=research, daily_limit=9, allowed_providers=["tavily"])

    assert (await search(world, ada, "project falcon")).json()["error"]["code"] == "policy"
    assert [(await search(world, ada)).json().get("provider") for _ in range(3)] == ["brave", "brave", None]
    assert [(await search(world, strict)).json().get("provider") for _ in range(2)] == ["exa", None]
    assert (await search(world, apart)).json()["error"]["code"] == "no_providers"
    me = (await world.http.get("/api/v1/me", headers=bearer(ada))).json()
    assert (me["person"], me["client"], me["team"], me["allowed_providers"]) == (
        "ada",
        "app:Editor",
        "research",
        ["brave", "exa"],
    )
    assert [me["limits"]["daily"][name] for name in ("limit", "used", "left")] == [2, 2, 0]


async def test_a_team_whose_row_is_damaged_stops_its_members_alone(world, issuer, research):
    await world.add("tavily")
    tokens = [access_token("ada", team=research), await world.token("a", team=research), await world.token("b")]
    await world.change(research, member_rate_limit="fast")
    assert [(await search(world, each)).status_code for each in tokens] == [401, 401, 200]


async def test_a_cache_of_its_own_tells_nobody_else_what_a_team_searched(world, research):
    await world.add("tavily")
    await world.change(research, own_cache=True)
    first, second = [await world.token(name, team=research) for name in "ab"]
    outsider = await world.token("outsider")
    assert [(await search(world, each)).json()["cached"] for each in (first, second, outsider)] == [False, True, False]

    async def page_is_cached(token):
        fields = {"urls": ["https://clay.example/"], "offset": 1, "providers": ["tavily"]}
        (await world.http.post("/api/v1/extract", json=fields, headers=bearer(token))).raise_for_status()
        return world.rows()[-1].cached

    assert [await page_is_cached(each) for each in (first, second, outsider)] == [False, True, False]


@pytest.mark.parametrize("by", ["team", "client", "end_user", "provider"])
async def test_spend_adds_up_to_the_ledger_on_the_page_in_the_api_and_in_the_file(world, issuer, research, by):
    await world.add("tavily", price=0.013)
    tokens = [
        access_token("ada", team=research),
        access_token("-lars"),
        await world.token("a", team=research),
        await world.token("b"),
    ]
    for month in (2, 3):
        world.set_time(datetime(2026, month, 5, tzinfo=UTC))
        for number in range(7):
            assert (await search(world, tokens[number % 4], f"tides {month} {number}")).status_code == 200
    erase(end_user="ada", before=datetime(2026, 3, 1, tzinfo=UTC))
    await world.sync()
    ledger = {row.period: row.amount for row in Usage.objects.filter(scope="dollars")}
    headers = admin_token()

    rows = (await world.http.get("/api/v1/stats", params={"by": by}, headers=headers)).json()["rows"]
    assert {month: round(sum(row["spend"] for row in rows if row["month"] == month), 6) for month in ledger} == ledger
    assert ledger == {"2026-02": 0.091, "2026-03": 0.091}
    march = {"by": by, "since": "2026-03-01", "until": "2026-04-01"}
    file = (await world.http.get("/api/v1/stats", params=march | {"format": "csv"}, headers=headers)).content
    spent = {row[by]: float(row["spend"]) for row in csv.DictReader(io.StringIO(file.decode("utf-8-sig")))}
    assert (
        spent
        == {
            "team": {"research": 0.052, "": 0.039},
            "client": {"app:Editor": 0.052, "a": 0.026, "b": 0.013},
            "end_user": {"ada": 0.026, "'-lars": 0.026, "": 0.039},
            "provider": {"tavily": 0.091},
        }[by]
    )
    assert Usage.objects.get(scope=f"dollars:team-{research.pk}", period="2026-03").amount == 0.052
    page = await (await staff(world, "auditor")).get("/admin/spend/", **march)
    assert (len(page.texts("#spend tbody tr")), page.texts("#spend td")[-2]) == (len(spent) + 2, "$0.091")


async def test_spend_by_end_user_is_for_auditors_and_periods_are_whole_days(world):
    headers = login("operator")
    for path in ("/api/v1/stats?by=end_user", "/admin/spend/?by=end_user&format=csv"):
        assert (await world.http.get(path, headers=headers)).status_code == 403
    assert (await world.http.get("/api/v1/stats?since=2026-03-01T12:00", headers=headers)).json()["error"][
        "field"
    ] == "since"


async def test_teams_are_managed_by_the_api_and_one_with_members_stays(world):
    await world.add("tavily")
    http, headers = world.http, admin_token()
    made = await http.post(
        "/api/v1/teams", json={"name": "lab", "allowed_providers": ["tavily"], "secrets": "block"}, headers=headers
    )
    assert (made.status_code, made.json()["secrets"]) == (201, "block")
    assert (await http.post("/api/v1/clients", json={"name": "a", "team": "lab"}, headers=headers)).json()[
        "team"
    ] == "lab"
    (await http.patch("/api/v1/settings", json={"sso": {"teams": [["g", "lab"]]}}, headers=headers)).raise_for_status()
    assert "still has members" in (await http.delete("/api/v1/teams/lab", headers=headers)).text
    await http.patch("/api/v1/teams/lab", json={"name": "labs"}, headers=headers)
    assert SignInSettings.load().teams == [["g", "labs"]]


@pytest.fixture
def load(tmp_path, db):
    def load(**document):
        (tmp_path / "bowen.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
        return import_settings(read_yaml(tmp_path / "bowen.yaml"), serving=True)

    (tmp_path / "token").write_text(f"{TOKEN}\r\n")
    return load


def test_teams_clients_and_sign_in_rules_are_declared_under_the_importers_rules(load):
    team = {"monthly_budget": 50, "member_limits": {"daily_limit": 9}, "policy": {"personal_data": "block"}}
    client = {
        "team": "lab",
        "token_file": "token",
        "daily_limit": 5,
        "expires_at": "2099-01-01",
        "policy": {"secrets": "block"},
    }
    sso = {"teams": {"z": "lab", "a": "lab"}, "roles": {"ops": ["operator", "auditor"]}, "max_age": "8h"}
    assert load(teams={"lab": team}, clients={"ci": client}, sso=sso) == []
    row, rules = Client.objects.get(), SignInSettings.load()
    assert (row.team.member_daily_limit, row.team.personal_data, row.policy.secrets) == (9, "block", "block")
    assert (row.token_hash, rules.teams, len(rules.roles), rules.max_age) == (
        hash_token(TOKEN),
        [["z", "lab"], ["a", "lab"]],
        2,
        28800,
    )

    Team.objects.update(monthly_budget=70)
    row.revoke_token()
    client["daily_limit"] = None
    load(teams={"lab": team}, clients={"ci": client})
    assert (Team.objects.get().monthly_budget, Client.objects.get().token_hash, Client.objects.get().daily_limit) == (
        70,
        "",
        None,
    )

    load(cache={"ttl": 5})
    row = Client.objects.get()
    assert (row.enabled, row.team.member_daily_limit, row.policy.secrets) == (False, 9, "block")
    load(teams={"lab": team}, clients={"ci": client})
    assert Client.objects.get().enabled
    Client.objects.all().delete()
    load(teams={"lab": team}, clients={"ci": client})
    assert not Client.objects.exists()


@pytest.mark.parametrize(
    ("clients", "problem"),
    [
        ({"ci": {"team": "nobody"}}, r"line 3, clients.ci.team: there is no team"),
        ({"ci": {"token_file": "missing"}}, r"clients.ci.token_file: .*missing cannot be read"),
        ({"ci": {"token_file": "bowen.yaml"}}, "must hold one token"),
        ({"a": {"token_file": "token"}, "b": {"token_file": "token"}}, "client a has the same token"),
        ({"ci": {"daily_limit": "many"}}, "clients.ci.daily_limit"),
        ({"c i": None}, "letters"),
    ],
)
def test_a_bad_client_stops_the_import_and_changes_nothing(load, clients, problem):
    with pytest.raises(SettingsError, match=problem):
        load(clients=clients)
    assert not Client.objects.exists()


def test_a_token_in_the_file_is_refused_and_never_shown(load):
    with pytest.raises(SettingsError, match=r"clients\.ci\.token: unknown field") as refused:
        load(clients={"ci": {"token": TOKEN}})
    assert TOKEN not in str(refused.value)


@pytest.mark.database
async def test_two_nodes_share_a_budget_and_close_the_stream_of_a_person_who_is_switched_off(install):
    tavily = install.add("tavily", price=0.01, rate_limit="")
    install.config["teams"] = {"lab": {"monthly_budget": 0.2}}
    install.write_config()
    install.env |= {"BOWEN_OAUTH": "on", "BOWEN_PUBLIC_URL": "http://127.0.0.1:1"}
    nodes = [install.serve(), install.serve()]
    ada, lars = install.python(MAKE_PEOPLE).split()
    replies = await asyncio.gather(
        *(
            asyncio.to_thread(
                nodes[n % 2].http.post,
                "/api/v1/search",
                json={"query": f"tides {n}"},
                headers=bearer((ada, lars)[n // 2 % 2]),
            )
            for n in range(60)
        )
    )
    assert {each.status_code for each in replies} == {200, 429}
    assert 15 <= len(tavily.calls) <= 20

    async with sse_stream(f"{nodes[1].url}/sse", **bearer(ada)) as stream:
        install.python("from balancer.models import Person as P; p = P.objects.first(); p.enabled = False; p.save()")
        with pytest.raises(StopAsyncIteration):
            await stream.receive()
    for node in nodes:
        eventually(lambda node=node: node.http.get("/api/v1/me", headers=bearer(ada)).status_code == 401)
        assert node.http.get("/api/v1/me", headers=bearer(lars)).status_code == 200

"""A month of made-up searches, so that the demo's charts and audit have something to show.

Nothing here was measured. Every row's `door` (its interface) is `simulated`, so it is recognisable even in an export.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta

import orjson
from django.contrib.auth.models import User
from django.utils import timezone

from balancer.audit.rows import Row, new_id, store_rows
from balancer.backoffice.rollups import roll_up
from balancer.core.attempt import Attempt
from balancer.limits.periods import day_at, month_at
from balancer.models import App, Client, Person, SignInSettings, Team, Token, Usage
from balancer.models.search_log import TEAM_OPTION
from balancer.models.usage import MICRO
from balancer.people.tokens import connect_app, issue_personal_token, new_token, store_token
from providers.errors import Outcome
from providers.models import ApiKey
from providers.registry import ADAPTERS

INTERFACE = "simulated"
DAYS = 30

_CLIENTS = {"research-agent": 5, "support-bot": 3, "code-review": 2, "open-webui": 1}  # name: relative traffic
_PEOPLE = ("ada", "chen", "imani", "lars", "priya", "")
_TEAM_OF_CLIENT = {"research-agent": "research", "code-review": "research", "support-bot": "support"}
_TEAM_OF_PERSON = {"ada": "research", "chen": "research", "imani": "support"}
_APP = "Simulated editor"
# For each provider: its relative chance of being tried first, and its usual latency in milliseconds.
_PROVIDERS = {"tavily": (12, 620), "brave": (5, 380), "exa": (3, 840), "firecrawl": (1, 1300), "duckduckgo": (1, 700)}
_QUERIES = (
    "why are there two tides a day",
    "postgres partial index not used",
    "sodium-ion battery energy density",
    "python asyncio cancel a task cleanly",
    "night trains from Vienna",
    "EU AI Act deadlines",
    "kiln glaze pinholes cause",
    "kubernetes readiness probe best practice",
    "heat pump efficiency below freezing",
    "reciprocal rank fusion explained",
    "钱塘江大潮 最佳观赏时间",
    "向量数据库 对比",
)
_OUTAGE_DAYS_AGO = 9  # Tavily is down for most of that day


def invent_history(now: float, keys: Mapping[str, list[ApiKey]]) -> None:
    """Stores a month of simulated searches, billed to `keys`, which maps each provider to its working keys."""
    rng, used = random.Random(1), Counter[tuple[str, str]]()
    _add_teams_and_people()
    teams = {name: Team.objects.get(name=team) for name, team in _TEAM_OF_CLIENT.items()}
    clients = {name: Client.objects.create(name=name, team=teams.get(name)) for name in _CLIENTS}
    people = {str(person): person for person in Person.objects.select_related("user", "team")}
    for client in clients.values():
        client.issue_token()  # the token is discarded, so nobody can use it
    rows = []
    for at in _arrivals(now, rng):
        client = clients[rng.choices(list(_CLIENTS), list(_CLIENTS.values()))[0]]
        row, payer = invent_search(at, client.name, now, keys, rng)
        spender, team = str(client.pk), client.team
        if not team and (person := people.get(row.end_user)):  # bill the person, as if they used an OAuth app
            row, spender, team = row._replace(client=f"app:{_APP}"), f"person-{person.pk}", person.team
        options = orjson.loads(row.options) | ({TEAM_OPTION: team.name} if team else {})
        rows.append(row._replace(options=orjson.dumps(options).decode()))
        month = month_at(at).name
        for period in (day_at(at).name, month):
            used[f"searches:{spender}", period] += MICRO
        for scope in ("dollars", f"dollars:{spender}", *([f"dollars:team-{team.pk}"] if team else ())):
            used[scope, month] += round(row.cost * MICRO)
        if payer:
            used[payer.scope, month] += MICRO
    store_rows(rows)
    Usage.objects.bulk_create(
        Usage(scope=scope, period=period, used=amount, drawn=amount, updated_at=_last_moment(period, now))
        for (scope, period), amount in used.items()
    )
    roll_up()


def _add_teams_and_people() -> None:
    """The teams, and invented people with the apps that they have connected."""
    Team.objects.create(name="research", monthly_budget=30, member_daily_limit=1000)
    Team.objects.create(name="support", monthly_budget=10, own_cache=True)
    rules = {"teams": [["lab-staff", "research"], ["helpdesk", "support"]], "roles": [["search-admins", "operator"]]}
    SignInSettings.objects.update_or_create(pk=1, defaults=rules)
    app = App.objects.create(
        client_id="simulated", name=_APP, redirect_uris=["http://127.0.0.1/"], used_at=timezone.now()
    )
    for name, team in _TEAM_OF_PERSON.items():
        person = Person.objects.create(user=User.objects.create_user(name), team=Team.objects.get(name=team))
        store_token(new_token(Token.Kind.REFRESH), connect_app(person, app, ""), timedelta(days=30))
        issue_personal_token(person, "Simulated notebook", timedelta(days=90))  # neither token is ever shown


def _last_moment(period: str, now: float) -> datetime:
    start = datetime.fromisoformat(f"{period}-01"[:10]).replace(tzinfo=UTC).timestamp()
    return datetime.fromtimestamp(min(now, (day_at if len(period) == 10 else month_at)(start).end - 1), UTC)


def _arrivals(now: float, rng: random.Random) -> Iterator[float]:
    """The times of the searches: busier by day and on weekdays, and growing through the month."""
    at = now - DAYS * 86400
    while True:
        when, age = datetime.fromtimestamp(at, UTC), (now - at) / (DAYS * 86400)
        daylight = 1 + 0.7 * math.sin((when.hour - 8) * math.pi / 12)
        an_hour = daylight * (0.6 if when.weekday() > 4 else 1) * (2.5 + 13 * (1 - age) ** 4)
        if (at := at + rng.expovariate(an_hour / 3600)) >= now:
            return
        yield at


def invent_search(
    at: float, client: str, now: float, keys: Mapping[str, list[ApiKey]], rng: random.Random
) -> tuple[Row, ApiKey | None]:
    """Makes up one search. Returns its audit row, and the key that paid for it, if any."""
    provider = rng.choices(list(_PROVIDERS), [share for share, _latency in _PROVIDERS.values()])[0]
    cached, bad_day = rng.random() < 0.27, (now - at) // 86400 == _OUTAGE_DAYS_AGO
    attempts: list[Attempt] = []
    key, ms, served = None, rng.randint(1, 3), True
    for name in () if cached else (provider, "exa" if provider == "brave" else "brave"):
        provider, key = name, rng.choice(keys.get(name) or [None])
        latency = round(_PROVIDERS[name][1] * rng.lognormvariate(0, 0.3))
        served = rng.random() > (0.8 if bad_day and name == "tavily" else 0.12 if bad_day else 0.03)
        attempt = Attempt(name, Outcome.OK, key=key.mask if key else "", started_ms=ms, latency_ms=latency)
        attempts.append(attempt)
        ms += latency
        if served:
            attempt.credits, attempt.cost = 1, ADAPTERS[name].price
            break
        attempt.outcome, attempt.detail = Outcome.OUTAGE, "HTTP 500: Simulated outage."
    number, person = rng.randrange(len(_QUERIES)), rng.choice(_PEOPLE)
    urls = [f"https://example.com/simulated/{number}/{rank}" for rank in range(1, 6)] if served else []
    row = Row(
        id=new_id(at),
        created_at=at,
        client=client,
        end_user=person,
        run=f"run-{int(at // 1800) % 10000}" if client == "research-agent" else "",
        address="",
        door=INTERFACE,
        operation="search",
        query=_QUERIES[number],
        options=f'{{"trace_id":"{rng.getrandbits(128):032x}"}}' if client == "research-agent" else "{}",
        outcome="ok" if served else "failed",
        error="" if served else "all_providers_failed: Simulated outage.",
        provider=provider if served else "",
        called="".join(f",{each.provider}" for each in attempts) + ("," if attempts else ""),
        cached=cached,
        result_count=len(urls),
        latency_ms=ms,
        cost=sum(each.cost for each in attempts),
        saved=ADAPTERS[provider].price if cached else 0.0,
        attempts=orjson.dumps(attempts).decode(),
        urls=orjson.dumps(urls).decode(),
    )
    return row, key if served else None

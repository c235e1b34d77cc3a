"""Uses a release as operators and agents would, until every model holds rows. Only the generator runs this."""

import asyncio
import json
import signal
import sqlite3
from contextlib import closing, contextmanager, suppress

import httpx

from tests.proxies.admin_browser import log_in, submit
from tests.release.formats import bearer, password, token
from tests.release.recorded_calls import RECORDING, make_calls
from tests.release.upstreams import key
from tests.support.mcp_clients import official_client
from tests.support.services import eventually

CLIENTS = {
    "ops": {"is_admin": True},
    "研究": {
        "allowed_providers": ["brave", "内网"],
        "defaults": {"max_results": 2, "language": "zh"},
        "toolset": "minimal,smart",
        "rate_limit": "600/min",
        "expires_at": "2100-01-01T00:00:00Z",
    },
    "daily": {"daily_limit": 2},
    "monthly": {"monthly_limit": 2, "run_limit": 1},
    "thrifty": {"monthly_budget": 1.25},
    "rotated": {},
    "lapsed": {},
    "revoked": {},
    "expired": {"expires_at": "2020-02-29T12:00:00Z"},
    "paused": {"enabled": False},
    "recorder": {"private_providers": ["wiki"]},
    "bench": {},
}
AWKWARD_QUERY = '=1+1 "l\'été" <b>50%</b> \\ _ ; -- 🌊'

# Tokens are set here, and not made up by the release, so that none looks real.
_ADD_CLIENTS_AND_USERS = """
from datetime import timedelta
from django.apps import apps
from django.contrib.auth.models import Group, Permission, User

Client = apps.get_model("bowen_balancer", "Client")
for name, (fields, token) in {clients!r}.items():
    client = Client(name=name, **fields)
    client.full_clean()
    grace = {{"rotated": timedelta(days=1), "lapsed": timedelta(seconds=1)}}.get(name)
    if grace:
        client.issue_token(token=token + "-old")
    client.issue_token(grace or timedelta(), token)

users = {{name: User.objects.create_user(name, password=word, is_staff=True) for name, word in {passwords!r}.items()}}
for role in ("viewer", "operator", "auditor"):
    users[role].groups.add(Group.objects.get(name=role))
own_role = Group.objects.create(name="值班")
own_role.permissions.add(Permission.objects.get(codename="view_provider"))
users["李雷"].groups.add(own_role)
users["李雷"].user_permissions.add(Permission.objects.get(codename="view_searchlog"))
"""
# The release's own functions for a login, a consent and a personal token, with tokens that do not look real.
_ADD_PEOPLE = """
import json
from datetime import timedelta
from balancer.models import App, Grant
from balancer.people.holders import resource_url
from balancer.people.sign_in import sign_in
from balancer.people.tokens import connect_app, store_token
from providers.models import Vault, fingerprint

tokens = {}
app = App.objects.create(client_id="editor", name="Editor", redirect_uris=["http://127.0.0.1:7777/callback"])
for name, groups in {"scientist": ["lab-staff"], "guard": ["security"], "leaver": []}.items():
    person = sign_in({"sub": f"id-of-{name}", "preferred_username": name, "groups": ["staff", *groups]})
    personal, of_app = Grant.objects.create(person=person, label="脚本"), connect_app(person, app, resource_url())
    for kind, prefix, grant in (("personal", "bwp", personal), ("access", "bwa", of_app), ("refresh", "bwr", of_app)):
        start = f"{prefix}-simulated-token-of-{name}-"
        tokens[f"{name} {kind}"] = start + fingerprint(start, Vault.pepper())[:16]
        store_token(tokens[f"{name} {kind}"], grant, timedelta(hours=1))
person.enabled = False
person.save()
print(json.dumps(tokens, indent=2))
"""
_RUN_TASKS = """
from bowen.celery import app
app.loader.import_default_modules()
for name in {names!r}:
    app.tasks["bowen." + name]()
"""


class Scenario:
    def __init__(self, install, upstreams, folder, postgres=None):
        self.install, self.upstreams, self.folder, self.postgres = install, upstreams, folder, postgres
        self.files = {}  # what the release made beside its database, by file name

    def play(self):
        self._start_under_the_older_key()
        self._configure()
        self._search_through_every_interface()
        self._search_as_teams_and_people()
        self._record()
        self._use_up_limits()
        self._meet_every_outcome()
        self._meet_bad_keys_and_an_outage()
        self._look_after_the_audit()
        self._search_with_the_database_away()

    def manage(self, method, path, body=None):
        reply = self.http.request(method, f"/api/v1/{path}", json=body, headers=bearer("ops"))
        assert reply.is_success, reply.text
        if method != "GET":  # a wrong token makes the server wait for its next look at the database
            self.http.get("/status", headers=bearer("nobody"))
        return reply.json() if reply.content and "export" not in path else None

    def search(self, query, only=None, *, client="default", status=200, headers=None, **fields):
        fields = {"max_results": 1} | ({"providers": [only], "fallback": False} if only else {}) | fields
        reply = self.http.post(
            "/api/v1/search", json={"query": query, **fields}, headers=bearer(client) | (headers or {})
        )
        assert reply.status_code == status, reply.text
        return reply.json()

    def _start_under_the_older_key(self):
        """Leaves a change of encryption key half done, so that stored secrets are under both keys."""
        keys = self.install.env.get("BOWEN_ENCRYPTION_KEYS") or (self.install.home / "encryption_keys").read_text()
        self.install.run("rotate_keys", BOWEN_ENCRYPTION_KEYS=keys.strip().split(",")[-1])
        self.server = self.install.serve()  # first, since it makes user admin only while there is no other
        self.http = self.server.http
        clients = {name: (fields, token(name if name.isascii() else "research")) for name, fields in CLIENTS.items()}
        passwords = {name: password(name) for name in ("viewer", "operator", "auditor", "李雷")}
        self.install.python(_ADD_CLIENTS_AND_USERS.format(clients=clients, passwords=passwords))
        self.install.run("token", "revoked", "--revoke")

    def _configure(self):
        submit(self.http, self.http.get("/admin/login/"), username="viewer", password="a wrong guess")
        log_in(self.http)
        channel = {"name": "值班群", "new_url": f"json://{self.upstreams.address}/alerts", "enabled": "on"}
        submit(self.http, self.http.get("/admin/bowen_balancer/alertchannel/add/"), **channel)

        shared = {"account": "team 甲", "monthly_limit": 3, "free_credits": 1, "rate_limit": "50/s", "label": "O'Neil"}
        self.manage(
            "POST", "keys", {"provider": "serper", "keys": [key("serper", "acc1"), key("serper", "acc2")]} | shared
        )
        self.manage("PATCH", f"keys/{self._key_id('idle')}", {"enabled": False, "label": "备用"})
        self.manage("DELETE", f"keys/{self._key_id('gone')}")
        self.manage("PATCH", "providers/tavily", {"weight": 4})  # the file still says 2.5
        self.manage(
            "PATCH", "providers/serper", {"proxy": f"http://bowen:simulated%40password@{self.upstreams.address}"}
        )
        self.manage("PATCH", "providers/tavily_mcp", {"priority": 6})
        self.manage("POST", "scenes", {"name": "海洋", "providers": "brave, tavily", "keywords": "潮汐, sea level"})
        self.manage("POST", "scenes", {"name": "internal", "providers": "wiki", "keywords": "rota"})
        self.manage("PATCH", "clients/bench", {"team": "lab"})
        self.manage(
            "POST", "policies", {"client": "daily", "terms": [{"match": "albatross"}], "blocked_domains": ["herald"]}
        )
        self.manage("DELETE", "scenes/news_realtime")
        breakers = self.manage("GET", "breakers")["results"]
        self.manage(
            "POST", f"breakers/{next(b['id'] for b in breakers if b['provider'] == 'exa' and not b['key'])}/hold"
        )

    def _search_through_every_interface(self):
        who = {"x-bowen-user": "%E9%9F%A9%E6%A2%85%E6%A2%85", "x-bowen-run": "run-1"}
        self.search("钱塘江大潮的时间", client="research", headers=who, start_date="2026-01-01", country="CN")
        self.search(AWKWARD_QUERY, exclude_domains=["spam.example"])
        self.search(AWKWARD_QUERY, exclude_domains=["spam.example"])  # from the cache
        self.search("sea level", mode="smart")
        self.search("free", mode="free")
        self.search("relay", "tavily_mcp")
        self.search("proxied", "serper")
        site, one = "https://example.com/潮", {"max_results": 1}
        for path, body in {
            "/api/v1/extract": {"urls": [site]},
            "/api/v1/crawl": {"url": site, "limit": 1},
            "/api/v1/map": {"url": site, "limit": 2},
            "/tools/call": {"tool": "web_search", "input": {"query": "tools"} | one},
            "/search": {"query": "answer"} | one,
            "/compat/tavily/search": {"query": "tavily"} | one,
            "/compat/openwebui/search": {"query": "webui", "count": 1},
            "/compat/perplexity/search": {"query": "perplexity"} | one,
        }.items():
            self.http.post(path, json=body, headers=bearer("default")).raise_for_status()
        self.http.get("/compat/searxng/search?q=searxng", headers=bearer("research")).raise_for_status()
        self.install.run("search", "terminal", "--max-results", "1")
        asyncio.run(self._search_over_mcp())
        page = self.http.get("/admin/playground/")
        submit(self.http, page, query="playground", max_results=1)
        test = f"/admin/bowen_providers/apikey/{self._key_id('good', 'brave')}/run/test/"
        self.http.post(test, data={"csrfmiddlewaretoken": self.http.cookies["bowen_csrf"]})

    async def _search_over_mcp(self):
        for transport in ("sse", "http", "stdio"):
            async with official_client(transport, self.install, self.server, token=token("default")) as client:
                assert not (await client.call_tool("web_search", {"query": transport, "max_results": 1})).is_error

    def _search_as_teams_and_people(self):
        self.files["tokens.json"] = self.install.python(_ADD_PEOPLE) + "\n"
        for name, secret in json.loads(self.files["tokens.json"]).items():
            if name in ("scientist personal", "guard access"):
                self.search(name, "brave", headers={"authorization": f"Bearer {secret}"})
        self.search("team budget", "almanac", client="bench")
        self.search("handover", "wiki", client="bench")
        self.search("write to ada@example.com", "brave", client="bench")
        self.search("heron", "brave", client="nightly", status=403)
        self.search("Project Falcon", "brave", status=403)

    def _record(self):
        make_calls(self.http, self.folder, {"x-bowen-recording": RECORDING})
        replayed = make_calls(self.http, self.folder, {"x-bowen-recording": RECORDING, "x-bowen-replay": "true"})
        lines = (f"  {json.dumps(name)}: {json.dumps(reply, ensure_ascii=False)}" for name, reply in replayed.items())
        self.files["replayed.json"] = "{\n" + ",\n".join(lines) + "\n}\n"
        self.install.run("recording", "export", RECORDING, "recording.jsonl")
        self.files["recording.jsonl"] = (self.install.folder / "recording.jsonl").read_text("utf-8")

    def _use_up_limits(self):
        """Each of these limits is left with room for exactly one more search, and the run's with none."""
        self.search("day", "brave", client="daily")
        self.search("month", "brave", client="monthly", headers={"x-bowen-run": "looping"})
        self.search("month", "brave", client="monthly", headers={"x-bowen-run": "looping"}, status=429)
        self.search("budget", "almanac", client="thrifty")
        self.search("account", "serper")

    def _meet_every_outcome(self):
        brave = self.upstreams["brave"].behaviour
        self.manage("PATCH", "settings", {"cache": {"ttl": 0.05}})
        self.search("stale", "brave")
        self.manage("PATCH", "settings", {"routing": {"hedge_enabled": True, "breaker_enabled": False}})
        brave.fault = "outage"
        assert self.search("stale", "brave")["stale"]
        brave.fault = "empty"
        self.search("empty", "brave")
        brave.fault = "stall"
        attempts = self.search("hedged", providers=["brave", "tavily"])["attempts"]
        assert {each["outcome"] for each in attempts} == {"lost", "ok"}, attempts
        assert self.search("partial", mode="merge", providers=["brave", "tavily"], timeout=1)["partial"]
        with suppress(httpx.ReadTimeout):
            left = {"query": "left", "providers": ["brave"], "fallback": False, "timeout": 2}
            self.http.post("/api/v1/search", json=left, headers=bearer("default"), timeout=0.5)
        eventually(lambda: ("cancelled",) in self.install.audit("outcome"))
        brave.fault = None
        self.manage("PATCH", "settings", {"routing": {"hedge_enabled": False, "breaker_enabled": True}})
        self.manage("PATCH", "settings", {"cache": {"ttl": 600}})

    def _meet_bad_keys_and_an_outage(self):
        self.upstreams["brave"].keys[key("brave", "poor")].fault = "spent"
        good = self._key_id("good", "brave")
        self.manage("PATCH", f"keys/{good}", {"enabled": False})
        self.install.run("key", "add", "brave", stdin=f"{key('brave', 'poor')}\n{key('brave', 'void')}\n")
        self.manage("POST", f"keys/{self._key_id('good', 'tavily')}/check")
        self.search("failed", "brave", status=502)
        self.manage("PATCH", f"keys/{good}", {"enabled": True})
        self._run_tasks("check_keys", "forecast_credit", "send_alerts")
        self.upstreams["searxng"].behaviour.fault = "outage"  # its alert is left unsent
        self.search("outage", "内网", status=502)
        self.search("outage again", "内网", status=502)

    def _look_after_the_audit(self):
        self.search("forget me", "brave", headers={"x-bowen-user": "ada@example.com"})
        eventually(lambda: self.install.sql("SELECT id FROM bowen_balancer_refusedaccess"))
        self._run_tasks("seal", "send_events")  # so the erasure leaves a receipt, and the sinks have more to come
        self.install.run("erase", "--end-user", "ada@example.com", "--yes")
        for privacy in ("hashed", "none"):
            self.manage("PATCH", "settings", {"audit": {"privacy": privacy}})
            self.search("a private matter", "brave", cache=False)
        self.manage("PATCH", "settings", {"audit": {"privacy": "full"}})
        self.manage("GET", "searches/export?format=csv&text=潮")
        self.http.post("/admin/cache/clear", headers=bearer("ops")).raise_for_status()
        self._run_tasks("roll_up", "seal")
        self.install.run("audit", "verify")
        self.search("not yet counted", "brave")
        assert self.server.stop() == 0

    def _search_with_the_database_away(self):
        self.server = self.install.serve()
        self.http = self.server.http
        self.search("before the outage", "brave")
        with self._database_away():
            self.search("停电时的搜索", "brave", headers={"x-bowen-user": "O'Neil", "x-bowen-run": "run-2"})
            self.search(AWKWARD_QUERY, "内网", status=502)
            self.http.post(
                "/api/v1/extract", json={"urls": ["https://example.com/spooled"]}, headers=bearer("default")
            ).raise_for_status()
            self.server.stop(signal.SIGKILL)  # before it can replay them

    @contextmanager
    def _database_away(self):
        if self.postgres:
            self.postgres.stop()
            yield
            self.postgres.start()
        else:
            with closing(sqlite3.connect(self.install.home / "bowen.sqlite3", timeout=30)) as connection:
                connection.execute("BEGIN IMMEDIATE")
                yield

    def _key_id(self, ending, provider=""):
        keys = self.manage("GET", f"keys?provider={provider}" if provider else "keys")["results"]
        return next(each["id"] for each in keys if each["mask"].endswith(ending))

    def _run_tasks(self, *names):
        self.install.python(_RUN_TASKS.format(names=names))

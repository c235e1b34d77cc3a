"""Every route and page, as every kind of caller, against one table of who may."""

import re
from typing import NamedTuple

import pytest
from django.contrib.auth.models import Group, User
from django.urls import URLResolver, get_resolver, resolve
from django.utils import timezone

from balancer import models
from bowen.console.site import site
from bowen.demo.simulators import SIMULATORS, SimulatorHost
from mcpapi.rest.lean import LeanView
from mcpapi.routes import ROUTES
from providers.models import ApiKey, Provider
from tests.support.audit_rows import row, store_rows
from tests.support.credentials import CSRF, admin_token, bearer, login
from tests.support.people import access_token, switch_on_oauth

# "nobody" has no credential. Nor has "local", but it calls where anonymous searching is allowed.
SUPERUSER = {"superuser"}
OPERATORS, AUDITORS = SUPERUSER | {"operator"}, SUPERUSER | {"auditor"}
VIEWERS = OPERATORS | AUDITORS | {"viewer"}
STAFF = VIEWERS | {"no role"}
ADMIN = {"admin token"}
LOGGED_IN = STAFF | {"person"}  # who has signed in, and has no role
SEARCHERS = ADMIN | {"token", "local", "OAuth token", "member of a team"}
ALL = LOGGED_IN | SEARCHERS | {"nobody"}
NO_ONE = set()

ID = 9000
KEY, PASSWORD, QUERY = "tvly-" + "planted" * 5, "planted-password", "planted query"
SEARCH = row(query=QUERY)


class Rule(NamedTuple):
    method: str
    path: str
    who: set
    status: int | None = None  # what those who may get for a call with nothing in it, if not success


def rules(who, *calls, status=None):
    return [Rule(*call.split(), who, status) for call in calls]


def api_rows(name, one):
    listing, detail = f"/api/v1/{name}", f"/api/v1/{name}/{one}"
    return [
        *rules(VIEWERS | ADMIN, f"GET {listing}", f"GET {detail}"),
        *rules(OPERATORS | ADMIN, f"PATCH {detail}", f"DELETE {detail}"),
        *rules(OPERATORS | ADMIN, f"POST {listing}", status=400),
        Rule("PUT", detail, OPERATORS | ADMIN, None if name == "keys" else 400),
    ]


def pages(model, view, *, add=NO_ONE, change=NO_ONE, delete=NO_ONE, actions="", one=ID):
    base = f"/admin/{model._meta.app_label}/{model._meta.model_name}"
    return [
        *rules(view, f"GET {base}/", f"GET {base}/{one}/change/"),
        *rules(STAFF, f"GET {base}/{one}/"),  # only a redirect
        *rules(view & (OPERATORS | AUDITORS), f"GET {base}/{one}/history/"),
        *rules(add, f"GET {base}/add/", f"POST {base}/add/"),
        *rules(change, f"POST {base}/{one}/change/"),
        *rules(delete, f"POST {base}/{one}/delete/"),
        *rules(OPERATORS, *(f"POST {base}/{one}/run/{action}/" for action in actions.split())),
    ]


def edited_by(who):
    return {"add": who, "change": who, "delete": who}


TABLE = [
    *rules(ALL, "GET /", "GET /health", "GET /ready", "GET /api/schema", "GET /api/docs", "GET /admin/login/"),
    *rules(ALL, "GET /api/nothing", status=404),
    *rules(SEARCHERS, "GET /api/v1/search?query=tides", "GET /status", "GET /api/v1/me", "POST /tools/list"),
    *rules(SEARCHERS, "GET /compat/searxng/search?q=tides&format=json", "GET /compat/searxng/config"),
    *rules(
        SEARCHERS,
        *(f"POST /api/v1/{name}" for name in ("search", "batch", "context", "answer", "extract", "crawl", "map")),
        *(f"POST /compat/tavily/{name}" for name in ("search", "extract", "crawl", "map")),
        *(f"POST /compat/{name}/search" for name in ("searxng", "openwebui", "perplexity")),
        *(f"POST /{name}" for name in ("mcp", "api/mcp", "messages", "tools/call", "search", "compat/openwebui/load")),
        *(f"POST /v2/{name}" for name in ("search", "scrape", "map", "crawl")),
        *(f"POST /compat/exa/{name}" for name in ("search", "contents", "answer")),
        *(
            f"POST /compat/{name}"
            for name in ("openai/v1/chat/completions", "openai/v1/responses", "anthropic/v1/messages")
        ),
        "GET /sse?toolset=none-such",  # a stream that opened would never end
        status=400,
    ),
    *rules(SEARCHERS, "GET /compat/openai/v1/models"),
    *rules(SEARCHERS, "GET /v2/crawl/none", "GET /v2/crawl/none/errors", "DELETE /v2/crawl/none", status=404),
    # People
    *rules(ALL, "GET /.well-known/oauth-protected-resource", "GET /.well-known/oauth-authorization-server"),
    *rules(ALL, "GET /.well-known/nothing", "GET /sso/login/", "GET /sso/callback/", status=404),
    *rules(ALL, "POST /oauth/register", "POST /oauth/token", "POST /oauth/revoke", status=400),
    *rules(LOGGED_IN, "GET /oauth/authorize", status=400),
    *rules(LOGGED_IN, "GET /account/", "POST /account/tokens/", f"POST /account/connections/{ID}/revoke/"),
    # Management
    *rules(OPERATORS | ADMIN, "POST /api/v1/providers/spare/try", status=400),
    *api_rows("teams", "spare"),
    *(
        rule
        for rows in ("/api/v1/people", "/api/v1/apps")
        for rule in (
            *rules(VIEWERS | ADMIN, f"GET {rows}", f"GET {rows}/{ID}"),
            *rules(OPERATORS | ADMIN, f"PATCH {rows}/{ID}", f"PUT {rows}/{ID}", f"POST {rows}/{ID}/revoke"),
        )
    ),
    *rules(AUDITORS | ADMIN, "GET /api/v1/stats?by=end_user"),
    *api_rows("providers", "spare"),
    *api_rows("keys", ID),
    *api_rows("scenes", "spare"),
    *api_rows("policies", "spare"),
    *api_rows("clients", "spare"),
    *rules(VIEWERS | ADMIN, *(f"GET /api/v1/{name}" for name in ("breakers", f"breakers/{ID}", "settings", "usage"))),
    *rules(VIEWERS | ADMIN, "GET /api/v1/stats", "GET /admin/keys", "GET /providers"),
    *rules(OPERATORS | ADMIN, f"POST /api/v1/breakers/{ID}/hold", f"POST /api/v1/breakers/{ID}/reset"),
    *rules(OPERATORS | ADMIN, f"POST /api/v1/keys/{ID}/check", "PATCH /api/v1/settings", "POST /admin/cache/clear"),
    *rules(OPERATORS | ADMIN, "POST /api/v1/clients/spare/token", "DELETE /api/v1/clients/spare/token"),
    *rules(OPERATORS | ADMIN, "PUT /admin/provider/spare/disable", "PUT /admin/provider/spare/enable"),
    *rules(SUPERUSER | ADMIN, "POST /api/v1/clients/spare-admin/token", "DELETE /api/v1/clients/spare-admin"),
    *rules(AUDITORS | ADMIN, *(f"GET /api/v1/searches{rest}" for rest in ("", f"/{SEARCH.id}", "/export"))),
    *rules(AUDITORS | ADMIN, *(f"GET /api/v1/recordings{rest}" for rest in ("", f"/{ID}", f"/{ID}/export"))),
    *rules(SUPERUSER | ADMIN, f"DELETE /api/v1/recordings/{ID}"),
    *rules(AUDITORS | OPERATORS | ADMIN, "GET /api/v1/history"),
    # The admin. No token opens it.
    *rules(STAFF, "GET /admin/", "GET /admin/auth/", "GET /admin/jsi18n/", "GET /admin/search/?s=planted&extended=1"),
    *rules(STAFF, "GET /admin/password_change/", "GET /admin/password_change/done/"),
    *rules(STAFF, "GET /admin/nothing/", "GET /admin/r/0/0/", status=404),
    *rules(NO_ONE, "GET /admin/autocomplete/"),  # no form uses it
    *rules(OPERATORS, "GET /admin/playground/", "POST /admin/playground/"),
    *rules(OPERATORS, "GET /admin/playground/read/", "POST /admin/playground/read/"),
    *rules(OPERATORS | AUDITORS, "GET /admin/compare/"),
    *rules(OPERATORS, "POST /admin/compare/"),
    *rules(AUDITORS, *(f"GET /admin/compare/{ID}/{page}" for page in ("", "question/1/", "export/"))),
    *rules(SUPERUSER, *(f"POST /admin/compare/{ID}/{page}/" for page in ("cancel", "order", "delete"))),
    *pages(Provider, VIEWERS, **edited_by(OPERATORS), actions="disable enable hold reset"),
    *rules(OPERATORS, "POST /admin/bowen_providers/provider/try/"),
    *pages(ApiKey, VIEWERS, **edited_by(OPERATORS), actions="test disable enable hold reset"),
    *pages(models.Breaker, VIEWERS, actions="hold reset"),
    *pages(models.Scene, VIEWERS, **edited_by(OPERATORS)),
    *pages(models.Client, VIEWERS, **edited_by(OPERATORS), actions="disable enable revoke"),
    *rules(OPERATORS, f"GET /admin/bowen_balancer/client/{ID}/token/"),
    *rules(
        SUPERUSER,
        *(
            f"POST /admin/bowen_balancer/client/{ID + 1}/{page}/"
            for page in ("token", "change", "run/revoke", "delete")
        ),
    ),
    *pages(models.AlertChannel, VIEWERS, **edited_by(OPERATORS), actions="test disable enable"),
    *pages(models.RoutingSettings, VIEWERS, change=OPERATORS, one=1),
    *pages(models.CacheSettings, VIEWERS, change=OPERATORS, actions="clear", one=1),
    *pages(models.RankingSettings, VIEWERS, change=OPERATORS, one=1),
    *pages(models.AuditSettings, VIEWERS, change=SUPERUSER, one=1),
    *pages(models.PolicySettings, VIEWERS, change=SUPERUSER, one=1),
    *pages(models.ClientPolicy, VIEWERS, **edited_by(OPERATORS)),
    *rules(VIEWERS, "GET /admin/policy/try/", "POST /admin/policy/try/"),
    *rules(AUDITORS, "GET /admin/policy/hits/"),
    *pages(models.Team, VIEWERS, **edited_by(OPERATORS)),
    *pages(models.Person, VIEWERS, change=OPERATORS, actions="disable enable revoke"),
    *pages(models.App, VIEWERS, change=OPERATORS, actions="disable enable revoke"),
    *pages(models.SignInSettings, VIEWERS, change=SUPERUSER, one=1),
    *rules(VIEWERS, "GET /admin/spend/"),
    *rules(AUDITORS, "GET /admin/spend/?by=end_user"),
    *pages(models.Usage, VIEWERS),
    *pages(models.Alert, VIEWERS),
    *pages(models.Change, AUDITORS | OPERATORS),
    *pages(models.Sink, VIEWERS, **edited_by(SUPERUSER)),
    *rules(SUPERUSER, *(f"POST /admin/bowen_balancer/sink/{ID}/run/{name}/" for name in ("test", "disable", "enable"))),
    *pages(models.Seal, AUDITORS),
    *rules(AUDITORS, "POST /admin/bowen_balancer/seal/verify/"),
    *pages(models.SearchLog, AUDITORS, one=SEARCH.id),
    *rules(AUDITORS, "GET /admin/bowen_balancer/searchlog/export/?format=csv"),
    *pages(models.Recording, AUDITORS, delete=SUPERUSER),
    *rules(AUDITORS, *(f"GET /admin/bowen_balancer/recording/{ID}/{page}/" for page in ("export", f"call/{ID}"))),
    *pages(User, SUPERUSER, **edited_by(SUPERUSER)),
    *pages(Group, SUPERUSER, **edited_by(SUPERUSER)),
    *rules(SUPERUSER, f"GET /admin/auth/user/{ID}/password/"),
    *rules(STAFF, "POST /admin/logout/"),
    *rules(ALL, "POST /account/logout/"),
]


def methods_of(view):
    """Those that a DRF view or a lean one answers. Any other view is one entry, whatever the method."""
    if hasattr(view, "actions"):
        return {method.upper() for method in view.actions} - {"HEAD"}
    kind = getattr(view, "view_class", None)
    if kind and issubclass(kind, LeanView):
        return {name.upper() for name in ("get", "post", "delete") if hasattr(kind, name)}
    answered = {name.upper() for name in getattr(kind, "http_method_names", ()) if hasattr(kind, name)}
    return answered - {"HEAD"} if hasattr(kind, "authentication_classes") and answered else {""}


def every_route():
    def below(patterns):
        for each in patterns:
            yield from below(each.url_patterns) if isinstance(each, URLResolver) else [each]

    lean = {(path, method) for path, app in ROUTES.items() for method in methods_of(app)}
    django = {
        (each.callback, method) for each in below(get_resolver().url_patterns) for method in methods_of(each.callback)
    }
    actions = {
        (model._meta.model_name, name) for model, admin in site._registry.items() for name in admin.actions or ()
    }
    return lean | django | actions


def covered_by(rule):
    path = rule.path.partition("?")[0]
    lean = next((pattern for pattern in ROUTES if re.fullmatch(pattern, path[1:])), None)
    route = resolve(path).func if lean is None else lean
    return {(route, rule.method), (route, ""), *re.findall(r"/(\w+)/\d+/run/(\w+)/", path)}


def test_the_table_has_every_route():
    missing = every_route().difference(*map(covered_by, TABLE))
    assert not [(getattr(route, "__qualname__", route), method) for route, method in missing]


def plant(url):
    """The rows that the table's paths name, made again if a caller has deleted one."""

    def keep(model, pk=ID, **fields):
        return model.objects.filter(pk=pk).first() or model.objects.create(pk=pk, **fields)

    provider = keep(Provider, name="spare", kind="tavily", base_url=url, priority=99)
    keep(Provider, ID + 1, name="proxied", kind="exa", base_url=url, proxy=url.replace("//", f"//me:{PASSWORD}@"))
    if not ApiKey.objects.filter(pk=ID).exists():
        provider.add_keys([KEY], pk=ID)
    models.Breaker.objects.filter(provider=provider, key=None).update(id=ID)
    keep(models.Scene, name="spare", providers="spare")
    keep(models.Client, name="spare")
    keep(models.ClientPolicy, client_id=ID)
    keep(models.Client, ID + 1, name="spare-admin", is_admin=True)
    keep(models.AlertChannel, name="spare", url=f"{url.replace('http', 'json')}/{PASSWORD}")
    keep(models.Sink, name="spare", url=f"{url}/{PASSWORD}", headers={"x-key": PASSWORD})
    keep(models.Usage, scope=f"searches:{ID}")
    keep(models.Alert, event="key_back", subject="spare")
    keep(models.Change, action=0, content_type_id=models.Change.objects.first().content_type_id)
    recording = keep(models.Recording, client="local", name="spare")
    call = {"operation": "search", "request": f'{{"query":"{QUERY}"}}', "defaults": "{}", "size": 1}
    reply = f'{{"query":"{QUERY}","providers":["spare"],"results":[]}}'
    keep(models.RecordedCall, recording=recording, created_at=recording.changed_at, reply=reply, **call)
    comparison = keep(models.Comparison, status="done", providers=[[ID, "spare"]], max_cost=1)
    keep(models.ComparedQuestion, comparison=comparison, number=1, text=QUERY, scores={ID: {"outcome": "ok"}})
    keep(models.Seal, created_at=timezone.now(), first=1, last=0)
    keep(User, username="spare")
    keep(Group, name="spare")
    keep(models.Team, name="spare")
    keep(models.Person, user=keep(User, ID + 1, username="someone"))
    keep(models.App, client_id="spare", name="spare", redirect_uris=["http://127.0.0.1/"])


@pytest.fixture
def upstream():
    """A provider on loopback that rejects the planted key, and repeats it."""
    host, simulator = SimulatorHost(), SIMULATORS["tavily"]([KEY])
    simulator.behaviour.fault, simulator.behaviour.echo_key = "invalid", True
    yield host.start(simulator)
    host.close()


async def headers_of(caller, world):
    if caller in LOGGED_IN:
        return login(caller, is_staff=caller in STAFF)
    no_login = {"Cookie": f"bowen_csrf={CSRF}", "X-CSRFToken": CSRF}  # so that it is not CSRF that stops them
    tokens = {
        "token": bearer(await world.token()),
        "admin token": admin_token(),
        "OAuth token": bearer(access_token("ada")),
        "member of a team": bearer(access_token("lars", team=models.Team.objects.create(name="another"))),
    }
    User.objects.filter(username="ada").update(is_staff=True, is_superuser=True)  # which her token must not carry
    return no_login | tokens.get(caller, {})


@pytest.mark.parametrize("caller", sorted(ALL))
async def test_each_caller_gets_what_the_table_says_and_no_secret(world, upstream, caller, settings):
    switch_on_oauth(settings)
    settings.BOWEN_ANONYMOUS = "on" if caller == "local" else "off"
    echoing, working = await world.add("tavily", name="echoing"), await world.add("tavily")
    echoing.behaviour.fault, echoing.behaviour.echo_key = "invalid", True
    await world.search(QUERY)
    store_rows([SEARCH])
    headers, wrong = await headers_of(caller, world), []
    plant(upstream)
    await world.sync()
    secrets = [KEY, PASSWORD, *echoing.keys, *working.keys, *ApiKey.objects.values_list("secret_sealed", flat=True)]
    secrets += [] if caller in AUDITORS | ADMIN else [QUERY]

    async with world.client_for(on_loopback=caller == "local") as http:
        for method, path, who, status in TABLE:
            recorded = models.Change.objects.count()
            form = {"data": {"post": "yes"}} if path.endswith("/") else {"json": {}}
            response = await http.request(method, path, headers=headers, **{} if method == "GET" else form)
            got, leads_to = response.status_code, response.headers.get("location", "")
            refused = got in (401, 403) or (leads_to.startswith("/admin/login/") and caller not in STAFF)
            refused |= path == "/admin/logout/" and caller not in STAFF and got == 302
            if not (refused if caller not in who else not refused and (got == status if status else got < 400)):
                wrong.append(f"{method} {path}: {got}")
            if refused and models.Change.objects.count() != recorded:
                wrong.append(f"{method} {path} was refused, yet changed something")
            wrong += [
                f"{method} {path} shows {each}" for each in secrets if each in response.text + str(response.headers)
            ]
            if not refused and (method == "DELETE" or path.endswith("/delete/")):
                plant(upstream)

    assert not wrong, "\n".join(wrong)

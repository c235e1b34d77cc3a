"""Unknown fields and bad entries in the YAML file, at a start, on a reload and across an upgrade."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from balancer.models import Alert, PolicySettings, RoutingSettings
from bowen.config import watcher
from bowen.config.built_in import add_built_in
from bowen.config.errors import SettingsError
from providers.models import ApiKey, Provider
from tests.support.console import staff
from tests.support.services import eventually

KEY = "tvly-one-0123456789abcdefghijklm"
WIKI = "providers:\n  wiki:\n    kind: searxng\n    base_url: http://wiki.example\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("balancer:\n  monthly_buget: 5\n", r"line 2, balancer.monthly_buget: .* is monthly_budget\."),
        (f"{WIKI}    privat: true\n", r"line 5, providers.wiki.privat: .* is private\."),
        ("policy:\n  personal-data: block\n", r"line 2, policy.personal-data: .* is personal_data\."),
        ("providers:\n  tavily:\n    monthly_limit: 1,000\n", "line 3, providers.tavily.monthly_limit: .* no comma"),
        ("providers:\n  tavily: {monthly_limit: 1,000}\n", "line 2, providers.tavily.*no comma"),
        ("clients:\n  bot:\n    policy: {term: []}\n", r"line 3, clients.bot.policy.term: .* is terms\."),
        ("audit:\n  sinks:\n  - {kind: http, url: 'http://a.example', tokn: a}\n", r"line 3, .* is token\."),
        ("polcy:\n", r"line 1, polcy: .* is policy\."),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_its_fix(db, load, text, message):
    with pytest.raises(SettingsError, match=message):
        load(text)


@pytest.mark.parametrize(
    "text",
    [
        "cache:\n  redis: {password:hunter2}",
        "ranking:\n  sk-hunter2: x",
        "policy:\n  hunter: block",
        "policy:\n  terms:\n  - {match: osprey, hunter}",
    ],
)
def test_a_secret_or_a_term_that_reads_as_a_name_is_not_quoted(db, load, text):
    with pytest.raises(SettingsError) as refused:
        load(text)
    assert "hunter" not in str(refused.value)


def test_names_that_begin_with_x_are_free(db, load):
    text = "x-slow: &slow {timeout: 30s}\nproviders:\n  x-shared: {weight: 2}\n  tavily: {<<: *slow, x-owner: ops}\n"
    assert load(text) == []
    assert Provider.objects.get(name="tavily").timeout == 30


def test_a_number_among_the_options_of_direct_holds(db, load):
    load("providers:\n  direct:\n    options: {pace: 2}\n")
    assert Provider.objects.get(name="direct").options == {"pace": 2}


def test_an_option_that_only_looks_like_a_number_stays_text(db, load):
    load("providers:\n  docs: {kind: meilisearch, base_url: 'http://docs.example', options: {index: 1.10}}\n")
    assert Provider.objects.get(name="docs").options == {"index": "1.10"}


def test_a_bad_entry_of_websearch_config_is_only_skipped(db, load):
    [warning] = load(WEBSEARCH_CONFIG='{"providers": [{"name": "a", "baseURL": "a", "apiKey": "k", "model": "m"}]}')
    assert "skipped" in warning


@pytest.fixture
def reload(tmp_path, monkeypatch):
    """Saves the file, and does what the server's watcher then does. Returns False if that would try again."""

    def reload(text):
        (tmp_path / "bowen.yaml").write_text(text)
        monkeypatch.setenv("BOWEN_CONFIG", str(tmp_path / "bowen.yaml"))
        return watcher._reload(serving=True)

    return reload


async def faults_of(world):
    await world.sync()
    return {fault["kind"]: fault["detail"] for fault in (await world.http.get("/status")).json()["faults"]}


async def test_a_refused_reload_is_a_fault_in_status(world, reload):
    reload("balancer:\n  monthly_buget: 5\n")
    assert "line 2, balancer.monthly_buget" in (await faults_of(world))["file_refused"]


async def test_a_refused_reload_is_on_the_dashboard(world, reload):
    reload("balancer:\n  monthly_buget: 5\n")
    await world.sync()
    assert "nearest known field is monthly_budget" in (await (await staff(world)).get("/admin/")).text


async def test_the_dashboard_names_an_unknown_field_in_chinese(world, reload):
    reload("balancer:\n  monthly_buget: 5\n")
    await world.sync()
    admin = await staff(world)
    admin.http.headers["accept-language"] = "zh-CN"
    assert "未知字段。 最接近的已知字段是 monthly_budget" in (await admin.get("/admin/")).text


async def test_a_refused_reload_alerts_once(world, reload):
    for _ in range(2):
        reload("balancer:\n  monthly_buget: 5\n")
    assert ["monthly_buget" in alert.detail for alert in Alert.objects.all()] == [True]


async def test_the_fault_ends_when_the_file_is_corrected(world, reload):
    reload("balancer:\n  monthly_buget: 5\n")
    assert await faults_of(world)
    reload("balancer:\n  monthly_budget: 5\n")
    assert await faults_of(world) == {}


async def test_an_integrity_error_is_a_named_fault_instead_of_a_retry(world, reload):
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE UNIQUE INDEX one_timeout ON {Provider._meta.db_table} (timeout)")
        try:
            settled = reload("providers:\n  brave: {timeout: 5}\n  tavily: {timeout: 5}\n")
        finally:
            connection.cursor().execute("DROP INDEX one_timeout")
    assert settled
    assert "providers.tavily: the database refused this (IntegrityError)" in (await faults_of(world))["file_refused"]


def test_a_mistake_stops_the_server_from_starting(install):
    install.config_file.write_text("balancer:\n  monthly_buget: 5\n")
    done = install.run("serve", "--port", "0", "--metrics-port", "0", check=False)
    assert done.returncode == 1
    assert "line 2, balancer.monthly_buget" in done.stderr


def test_a_running_server_reports_a_file_that_it_refused(install):
    server = install.serve()
    install.config_file.write_text("balancer:\n  monthly_buget: 5\n")
    eventually(lambda: server.http.get("/status").json()["faults"])
    assert [fault["kind"] for fault in server.http.get("/status").json()["faults"]] == ["file_refused"]


RELEASED = f"""\
{WIKI}    privat: true
  tavily:
    base_url: http://relay.example
    monthly_limit: 1,000
  brave:
    rate_limit: fast
balancer:
  monthly_buget: 5
policy:
  personal-data: block
colour: blue
"""


@pytest.fixture
def upgraded(db):
    """An install that an earlier release made, and that has just been migrated."""
    add_built_in()
    Provider.objects.create(name="wiki", kind="searxng", base_url="http://wiki.example")
    import_module("balancer.migrations.0015_mark_upgrade").mark_upgrade(apps, None)


def test_a_released_file_starts_again_and_again_with_its_mistakes(upgraded, load):
    assert [len(load(RELEASED)) for _ in range(3)] == [6, 6, 6]


def test_a_released_file_starts_after_a_command_that_did_not_read_it(upgraded, load):
    load("", serving=False)
    assert load(RELEASED)


def test_a_released_files_misspelt_guards_hold(upgraded, load):
    load(RELEASED)
    assert Provider.objects.get(name="wiki").private
    assert (RoutingSettings.load().monthly_budget, PolicySettings.load().personal_data) == (5, "block")


def test_a_released_files_misspelling_loosens_nothing(upgraded, load):
    load("policy:\n  secret: off\n")
    assert PolicySettings.load().secrets == "redact"


@pytest.mark.parametrize("line", ["monthly_buget: 5", "monthly_budget: null"])
def test_a_released_file_leaves_what_an_operator_set(upgraded, load, line):
    RoutingSettings.objects.update(monthly_budget=100)
    for _ in range(2):
        load(f"balancer:\n  {line}\n")
    assert RoutingSettings.load().monthly_budget == 100


@pytest.mark.parametrize("guard", ["private", "privat"])
@pytest.mark.parametrize("bad", ["monthly_limit: 1,000", "rate_limit: fast"])
def test_the_guards_in_a_released_files_bad_entry_hold(upgraded, load, bad, guard):
    load(f"{WIKI}    {bad}\n    {guard}: true\n    timeout: 3\n")
    assert Provider.objects.filter(name="wiki", private=True).exclude(timeout=3).exists()


def test_a_bad_entry_does_not_undo_an_edit_in_the_admin(upgraded, load):
    text = f"{WIKI}    monthly_limit: 1,000\n    private: true\n"
    load(text)
    Provider.objects.update(private=False)
    load(text)
    assert not Provider.objects.get(name="wiki").private


@pytest.mark.parametrize(("count", "ending"), [(8, "monthly_budget."), (60, ". ...")])
async def test_the_fault_of_many_mistakes_ends_with_a_whole_sentence(world, load, count, ending):
    import_module("balancer.migrations.0015_mark_upgrade").mark_upgrade(apps, None)
    load("teams:\n" + "".join(f"  t{number}: {{monthly_buget: 5}}\n" for number in range(count)))
    assert (await faults_of(world))["file_mistakes"].endswith(ending)


def test_a_released_files_bad_entry_gets_no_key(upgraded, load):
    load(RELEASED, TAVILY_API_KEY=KEY)
    assert not ApiKey.objects.exists()


async def test_a_released_files_mistakes_are_a_fault_with_the_fix(world, load):
    import_module("balancer.migrations.0015_mark_upgrade").mark_upgrade(apps, None)
    load("balancer:\n  monthly_buget: 5\n")
    assert "nearest known field is monthly_budget" in (await faults_of(world))["file_mistakes"]


@pytest.mark.parametrize(("old", "new"), [("blue", "blue\nshape: round"), ("buget: 5", "buget: 6"), ("fast", "slow")])
def test_a_new_or_changed_mistake_is_refused_after_the_upgrade(upgraded, load, old, new):
    load(RELEASED)
    with pytest.raises(SettingsError):
        load(RELEASED.replace(old, new))


def test_a_released_file_can_be_edited_around_its_mistakes(upgraded, load):
    load(RELEASED)
    load("# ours\n" + RELEASED.replace("balancer:", "balancer:\n  retry_count: 1"))
    assert RoutingSettings.load().retry_count == 1


def test_a_corrected_mistake_cannot_come_back(upgraded, load):
    load(RELEASED)
    load(RELEASED.replace("buget", "budget"))
    with pytest.raises(SettingsError, match="monthly_buget"):
        load(RELEASED)

import pytest
from cryptography.fernet import Fernet

from balancer.models import Client, SearchLog
from bowen.config.yaml_file import read_yaml
from bowen.demo.simulators import SIMULATORS, SimulatorHost
from providers.models import Provider
from tests.support.install import Install
from tests.support.services import database_variables, free_port


@pytest.fixture
def add():
    def add(kind):
        simulator = SIMULATORS[kind]()
        Provider.objects.create(name=kind, kind=kind, base_url=host.start(simulator)).add_keys([simulator.new_key()])
        return simulator

    host = SimulatorHost()
    yield add
    host.close()


def failures(printed):
    """The area of each failure. Whatever is not fine must be followed by its fix."""
    lines = printed.splitlines()
    assert all("Fix: " in lines[at + 1] for at, line in enumerate(lines) if line.startswith(("FAIL", "warn")))
    return [line.split()[1] for line in lines if line.startswith("FAIL")]


def test_it_names_a_provider_that_a_budget_passes_over(bowen, add):
    add("tavily")
    add("serpapi")
    Client.objects.create(name="app", monthly_budget=5)
    assert "pass over what has no price: serpapi." in bowen("doctor")


def test_it_calls_no_provider_unless_asked_and_then_spends_only_where_it_must(bowen, add):
    assert failures(bowen("doctor")) == ["search"]
    tavily, brave = add("tavily"), add("brave")
    assert failures(bowen("doctor")) == []
    assert (tavily.checks, tavily.calls, brave.calls) == ([], [], [])

    assert failures(bowen("doctor", "--live")) == []

    assert (len(tavily.checks), len(tavily.calls), len(brave.calls)) == (1, 0, 1)
    assert SearchLog.objects.get().door == "doctor"


def test_a_rejected_key_is_named_by_its_mask_and_remembered(bowen, add):
    simulators = add("tavily"), add("brave")
    keys = [key for simulator in simulators for key in simulator.keys]
    for simulator in simulators:
        simulator.behaviour.fault, simulator.behaviour.echo_key = "invalid", True
        simulator.keys.clear()

    live, later = bowen("doctor", "--live"), bowen("doctor")

    assert (failures(live), failures(later)) == (["live", "live", "search"], ["search"])
    assert later.count("bowen key revoke") == 2
    assert not any(key in live + later for key in keys)


@pytest.mark.parametrize(("model", "failed"), [("qwen3", []), ("qwen", ["live"])])
def test_live_finds_out_whether_the_server_has_the_model(bowen, add, model, failed):
    add("tavily")
    simulator = SIMULATORS["model"]()
    simulator.models = ["qwen3"]
    with SimulatorHost() as host:
        Provider.objects.create(name="mine", kind="model", base_url=host.start(simulator), options={"models": [model]})
        printed = bowen("doctor", "--live")
    assert failures(printed) == failed
    assert ("There is no such model" if failed else "mine wrote a reply") in printed


def test_a_mistake_is_named_once_by_each_run_after_the_one_that_imported_it_too(bowen, settings, tmp_path):
    (file := tmp_path / "bowen.yaml").write_text("sso:\n  teams: {lab: reserch}\n")
    settings.BOWEN_FILE = read_yaml(file)
    for _ in range(2):
        assert bowen("doctor").count("There is no team named “reserch”.") == 1


def test_it_reports_redis_and_the_file_together_without_the_password(bowen, add, settings, tmp_path):
    add("tavily")
    (file := tmp_path / "bowen.yaml").write_text("cache:\n  tll: 5m\n")
    settings.BOWEN_FILE, settings.BOWEN_REDIS_URL = read_yaml(file), f"redis://:hunter2@127.0.0.1:{free_port()}/0"
    printed = bowen("doctor")
    assert failures(printed) == ["redis", "settings"]
    assert "line 2, cache.tll" in printed
    assert "hunter2" not in printed


def test_a_key_that_cannot_be_decrypted_is_reported_whatever_its_label_holds(bowen):
    provider = Provider.objects.create(name="tavily", kind="tavily")
    provider.add_keys(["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"])
    lost = Fernet(Fernet.generate_key()).encrypt(b"lost").decode()
    provider.keys.update(label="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", secret_sealed=lost)
    printed = bowen("doctor")
    assert "Its stored label holds a key" in printed
    assert failures(printed) == ["encryption"]


def test_it_works_under_the_wrong_encryption_key(bowen, add, settings):
    add("tavily")
    settings.BOWEN_ENCRYPTION_KEYS = [Fernet.generate_key().decode()]
    assert failures(printed := bowen("doctor")) == ["encryption"]
    assert "BOWEN_ENCRYPTION_KEYS" in printed


@pytest.mark.parametrize("fault", ["damaged", "unavailable"])
def test_it_works_without_a_database(tmp_path, fault):
    install = Install(tmp_path)
    install.home.mkdir()
    (install.home / "bowen.sqlite3").write_bytes(b"not a database" * 100)
    unavailable = database_variables(f"postgres://bowen:hunter2@127.0.0.1:{free_port()}/bowen")
    with install:
        done = install.run("doctor", check=False, **unavailable if fault == "unavailable" else {})
    assert (done.returncode, failures(done.stdout)) == (1, ["database"])
    assert not any(word in done.stdout + done.stderr for word in ("Traceback", "hunter2"))

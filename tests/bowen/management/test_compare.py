import json
import signal

import pytest

from balancer.models import SearchLog
from bowen.demo.simulators import SIMULATORS, SimulatorHost, almanac
from providers.models import Provider


@pytest.fixture
def simulators(bowen):
    with SimulatorHost() as host:
        made = {"dear": SIMULATORS["tavily"](), "cheap": SIMULATORS["tavily"]()}
        for price, (name, simulator) in zip((0.02, 0.01), made.items(), strict=True):
            simulator.find_pages = almanac.finder("tavily")
            provider = Provider.objects.create(name=name, kind="tavily", base_url=host.start(simulator), price=price)
            provider.add_keys([simulator.new_key()])
        yield list(made.values())


@pytest.fixture
def file(tmp_path):
    (tmp_path / "questions.csv").write_text("\n".join(almanac.as_csv().splitlines()[:4]), "utf-8")
    return str(tmp_path / "questions.csv")


def test_it_states_the_cost_and_sends_nothing_without_a_yes(bowen, simulators, file):
    printed = bowen("compare", file, "--providers", "dear,cheap")
    assert printed == "3 questions to dear, cheap: at most $0.09.\nStart? [y/N] failed: Nothing was asked."
    assert not any(each.calls for each in simulators)


def test_it_shows_progress_a_table_and_the_order(bowen, simulators, file):
    printed = bowen("compare", file, stdin="y\n")
    assert "3/3, $0.090 spent" in printed
    assert "100% (44%-100%)" in printed
    assert "Order: cheap, dear\n" in printed
    assert "Too few questions to tell" in printed


def test_json_is_alone_on_stdout_and_says_where_the_cap_stopped_it(bowen, simulators, file):
    report = json.loads(bowen("compare", file, "--yes", "--json", "--max-cost", "0.07", only_stdout=True))
    assert (report["questions"], report["cost_usd"], report["order"]) == (2, 0.06, ["cheap", "dear"])
    assert report["notes"][-1] == "Stopped at its cap, after 2 of 3 questions."
    assert list(SearchLog.objects.values_list("door", "client")) == [("compare", "local")] * 4


def test_ctrl_c_ends_it_with_the_report_so_far(bowen, simulators, file):
    def interrupt(_call):
        signal.raise_signal(signal.SIGINT)
        return 0

    simulators[0].behaviour.latency = interrupt
    printed = bowen("compare", file, "--yes")
    assert "1 question, $0.030 spent" in printed
    assert printed.endswith("Cancelled, after 1 of 3 questions.\nfailed: The comparison is not complete.")


def test_a_refused_question_is_named_with_its_cause(bowen, simulators, tmp_path):
    (file := tmp_path / "dates.txt").write_text("tides after:2020-02-01 before:2020-01-01")
    assert "Question 1 was refused (query: its after: and before:" in bowen("compare", str(file), "--yes")


def test_a_missing_file_is_named(bowen):
    assert bowen("compare", "none.csv") == "failed: none.csv: No such file or directory."

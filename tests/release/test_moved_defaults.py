"""The first start after an upgrade names the defaults that moved, and leaves alone what an operator has set."""

import re

import pytest

from tests.release.formats import FORMATS, bearer, remember_as_imported, restore
from tests.release.upgrade import new_install

pytestmark = [pytest.mark.processes, pytest.mark.database]

FORMAT_1, FORMAT_2 = FORMATS[:2]
HEADING = "This upgrade moved some defaults."
DAY = 86400
WEEK = 7 * DAY


@pytest.fixture
def install(tmp_path):
    with new_install(tmp_path) as install:
        yield install


def restoring_settings(text):
    return re.findall(r"As before: (.*)", text)


def max_age(install):
    return install.sql("SELECT max_age FROM bowen_balancer_signinsettings")[0][0]


def add_to_the_file(install, section, line):
    file = install.home / "config.yaml"
    text = file.read_text("utf-8")
    block = f"\n{section}:\n"
    file.write_text(text.replace(block, f"{block}  {line}\n") if block in text else f"{text}{block}  {line}\n", "utf-8")


def test_each_moved_default_is_named_with_the_setting_that_restores_it(install):
    restore(install, FORMAT_2)
    install.env.pop("BOWEN_SQLITE_SYNC", None)

    assert restoring_settings(install.serve(BOWEN_PUBLIC_URL="", BOWEN_OAUTH="off").log) == [
        "BOWEN_KEYLESS=on",
        "BOWEN_ANONYMOUS=local",
        "cache.shared: true",
        "reading.first: vendor",
        "ranking.trusted: true",
        "a price for each, 0 if it is free",
        "the provider's option llm_context: false",
        "sso.max_age: 168h",
        "sso.renew: false",
        *([] if install.database_url else ["BOWEN_SQLITE_SYNC=normal"]),
    ]


def test_a_default_that_the_install_does_not_use_is_not_named(install):
    restore(install, FORMAT_1)  # which has no remote ranker and no sign-in

    named = " ".join(restoring_settings(install.serve().log))

    assert "cache.shared" in named
    assert re.findall("ranking|sso", named) == []


def test_the_second_start_says_nothing(install):
    restore(install, FORMAT_2)
    install.serve().stop()

    assert HEADING not in install.serve().log


def test_a_new_install_says_nothing(install):
    install.env.pop("BOWEN_ANONYMOUS", None)
    install.run("token", "app")  # so the database is older than the start

    assert HEADING not in install.serve().log


def test_stdio_says_it_once_and_the_server_still_does(install):
    restore(install, FORMAT_2)

    runs = [install.run("stdio") for _ in range(2)]

    assert [(each.stdout, HEADING in each.stderr) for each in runs] == [("", True), ("", False)]
    assert HEADING in install.serve().log


def test_what_is_set_before_the_first_start_is_not_named(install):
    restore(install, FORMAT_2)
    for section, line in {"cache": "shared: false", "reading": "first: direct", "ranking": "trusted: false"}.items():
        add_to_the_file(install, section, line)
    add_to_the_file(install, "sso", "max_age: 24h")
    add_to_the_file(install, "sso", "renew: true")
    add_to_the_file(install, "ranking", "price: 0")
    install.sql("UPDATE bowen_providers_provider SET price = 0")
    install.sql("""UPDATE bowen_providers_provider SET options = '{"llm_context": true}' WHERE kind = 'brave'""")
    install.env |= {"BOWEN_KEYLESS": "auto", "BOWEN_ANONYMOUS": "auto", "BOWEN_SQLITE_SYNC": "full"}

    server = install.serve(BOWEN_PUBLIC_URL="", BOWEN_OAUTH="off")

    assert restoring_settings(server.log) == []


def test_a_sign_in_time_that_nobody_set_moves(install):
    restore(install, FORMAT_2)
    install.serve()

    assert max_age(install) == DAY


def test_the_old_default_stays_where_the_file_gave_it(install):
    restore(install, FORMAT_2)
    add_to_the_file(install, "sso", "max_age: 168h")
    remember_as_imported(install, FORMAT_2, "sso/max_age", float(WEEK))

    assert "sso.max_age" not in install.serve().log
    assert max_age(install) == WEEK


@pytest.mark.parametrize("seconds", [DAY, WEEK])
def test_a_sign_in_time_that_was_set_in_the_admin_stays(install, seconds):
    restore(install, FORMAT_2)
    install.sql(f"UPDATE bowen_balancer_signinsettings SET max_age = {seconds}")
    install.sql(
        "INSERT INTO auditlog_logentry "
        "(object_pk, object_repr, action, timestamp, content_type_id, changes_text, changes) "
        f"""SELECT '1', 'sign-in', 1, '2026-01-01', id, '', '{{"max_age": ["3600.0", "{seconds}.0"]}}' """
        "FROM django_content_type WHERE model = 'signinsettings'"
    )

    assert "sso.max_age" not in install.serve().log
    assert max_age(install) == seconds


def test_keyless_engines_still_stand_in_where_the_variable_said_so(install):
    upstreams = restore(install, FORMAT_1)  # which has BOWEN_KEYLESS=on
    for kind in ("tavily", "brave", "serper", "searxng", "tavily_mcp"):
        upstreams[kind].behaviour.fault = "outage"
    server = install.serve()

    reply = server.http.post("/api/v1/search", json={"query": "moon"}, headers=bearer("default"))

    assert reply.json()["provider"] == "duckduckgo"


def test_searching_with_no_token_stays_where_the_variable_allowed_it(install):
    restore(install, FORMAT_1)

    assert install.serve(BOWEN_ANONYMOUS="local").search("tides").status_code == 200

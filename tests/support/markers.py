"""The markers that a test gets from what it uses, which decide the Makefile targets that run it."""

import inspect
import re
from functools import cache

_OWN_TARGET = {"browser", "installed", "fleet", "interop", "model", "image"}
_DATABASE_FIXTURES = {"db", "transactional_db"}
_STARTS_A_PROCESS = re.compile(r"\bInstall\(|\bsubprocess\.(run|Popen)\(")
_READS_ITS_DATABASE = re.compile(r"\binstall\.(sql|audit|python|database_url)\b|install\.run\(\"token\"")
_HAS_A_NUL = re.compile(r"\\x00|\\0")  # which SQLite stores and PostgreSQL refuses
_TOUCHES_ROWS = re.compile(r"\.objects\b|\.(rows?|breaker|restart|change|audit)\(|_from_db|\bconnection\b")
# Tests of what is kept in the database. Elsewhere, one that never touches a row tests what runs in memory.
_STORAGE_FOLDERS = {"audit", "backoffice", "console", "management", "owners", "people", "recordings"}
_LONG_SIMULATIONS = {
    "test_each_caller_gets_what_the_table_says_and_no_secret",
    "test_nobody_outside_sees_text_that_the_rules_keep_from_them",
    "test_no_cut_takes_a_guard_away_or_loses_a_key",
    "test_a_lone_key_that_fails_three_calls_in_ten_still_serves_most_searches",
    "test_with_one_search_a_minute_few_wait_for_a_hung_provider",
    "test_the_faster_key_gets_most_calls_and_the_share_follows_a_swap",
    "test_a_slow_tail_is_cut_for_few_more_calls",
}
# Together these would take `make test` past five minutes.
_AS_SLOW_AS_PROCESSES = _LONG_SIMULATIONS | {
    "test_no_sequence_of_faults_exceeds_a_limit_loses_a_row_or_outlasts_its_cause",
    "test_a_secret_in_any_text_field_is_never_sent_or_kept",
    "test_a_damaged_reply_gives_typed_hits_or_a_provider_error",
    "test_a_search_shows_what_the_manual_says",
    "test_a_page_whose_worker_dies_fails_by_name",
    "test_the_sidebar_offers_only_pages_that_open",
    "test_every_call_is_replayed_as_it_was_with_no_provider",
    "test_a_state_is_told_alike_everywhere_and_searches_follow_it",
    "test_the_admin_and_the_api_refuse_the_same",
}
# Long tables and simulations whose result no database can change.
_ON_SQLITE_ONLY = _LONG_SIMULATIONS | {
    "test_a_search_shows_what_the_manual_says",
    "test_no_other_provider_sees_the_query",
    "test_the_sidebar_offers_only_pages_that_open",
    "test_the_admin_and_the_api_refuse_the_same",
    "test_a_state_is_told_alike_everywhere_and_searches_follow_it",
}

_source_of = cache(inspect.getsource)


def implied_markers(item):
    marked, fixtures = {marker.name for marker in item.iter_markers()}, set(item.fixturenames)
    if marked & _OWN_TARGET:
        return
    source = _source_of(item.function)
    if "install" in fixtures or _STARTS_A_PROCESS.search(source) or item.originalname in _AS_SLOW_AS_PROCESSES:
        yield "processes"
    if item.originalname in _ON_SQLITE_ONLY:
        return
    reads_its_database = "install" in fixtures and _READS_ITS_DATABASE.search(source)
    has_database = "django_db" in marked or fixtures & _DATABASE_FIXTURES
    is_about_storage = _STORAGE_FOLDERS.intersection(item.nodeid.split("/")) or _TOUCHES_ROWS.search(source)
    if reads_its_database or (has_database and (is_about_storage or _HAS_A_NUL.search(source))):
        yield "database"

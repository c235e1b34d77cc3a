"""Calls that were recorded under rules 1 are matched by those rules, and no others are."""

import orjson
import pytest

from balancer.core.reading_request import ExtractRequest, MapRequest
from balancer.core.request import parse
from balancer.recordings.calls import RecordableCall, RecordingEntry
from balancer.recordings.lookup import RecordingLookup
from mcpapi.compat.tavily_fields import path_fields


def entry(rules, reply=b"{}", **request):
    return RecordingEntry(RecordableCall("search", {"query": "kiln", **request}, {}, rules), reply)


def match(entries, placeholders=None, *, replay=False, **request):
    lookup = RecordingLookup(RecordableCall("search", {"query": "kiln", **request}, {}), placeholders or {})
    return lookup.best_match([each for each in entries if each.call.key in lookup.keys], replay=replay)


READ_DIFFERENTLY = [
    ({"include_domains": ["xn--strae-oqa.example"]}, {}, {"include_domains": ["strasse.example"]}),
    ({"query": "tune sk-learn-RandomForestClassifier"}, {}, {"query": "tune [redacted]"}),
    ({}, {"max_results": 0}, {"max_results": 1}),
    ({}, {"count": 0}, {"max_results": 1}),
    ({}, {"max_results": 0, "include_images": False}, {"max_results": 1, "passthrough": {"include_images": False}}),
]


@pytest.mark.parametrize(("today", "placeholders", "then"), READ_DIFFERENTLY)
def test_a_call_finds_the_form_that_rules_1_gave_it(today, placeholders, then):
    recorded = entry(1, **then)
    assert match([entry(1), recorded], placeholders, **today) is recorded


@pytest.mark.parametrize(("today", "placeholders", "then"), READ_DIFFERENTLY)
def test_that_form_is_another_call_in_a_recording_made_since(today, placeholders, then):
    assert match([entry(2, **then)], placeholders, replay=True, **today) is None


def test_a_call_with_a_newer_field_finds_the_reply_that_ignored_it():
    recorded = entry(1, orjson.dumps({"notes": ["Unknown fields were ignored: newer."]}))
    assert match([recorded], newer=True) is recorded


def test_a_call_with_a_newer_field_is_made_rather_than_answered_by_one_without_it():
    assert match([entry(1)], newer=True) is None


def test_a_replay_answers_a_newer_field_as_the_release_did():
    assert match([recorded := entry(1)], replay=True, newer=True) is recorded


def test_a_call_that_was_recorded_with_its_newer_field_gets_that_reply():
    recorded = entry(2, newer=True)
    assert match([entry(1), recorded], replay=True, newer=True) is recorded


@pytest.mark.parametrize("replay", [False, True])
def test_a_call_with_tavilys_path_patterns_finds_the_recording_that_only_passed_them_on(replay):
    site, patterns = {"url": "https://a.example/"}, {"select_paths": ["/docs"], "exclude_paths": ["/old"]}
    recorded = RecordingEntry(RecordableCall("map", site | {"passthrough": patterns}, {}, 1), b"{}")
    asked = parse(MapRequest, site | path_fields(patterns)).with_details(passthrough=patterns)
    lookup = RecordingLookup(RecordableCall.of("map", asked.request, asked.details), {})
    assert lookup.best_match([recorded], replay=replay) is recorded


def test_a_url_whose_password_rules_1_did_not_mask_still_finds_its_recording():
    urls = ["https://a.example/", "bob:hunter2@b.example/x"]
    recorded = RecordingEntry(RecordableCall("extract", {"urls": urls}, {}, 1), b"{}")
    asked = parse(ExtractRequest, {"urls": urls})
    lookup = RecordingLookup(
        RecordableCall.of("extract", asked.request, asked.details), {}, asked.details.unmasked_urls
    )
    assert lookup.best_match([recorded], replay=True) is recorded


@pytest.mark.parametrize(("interface", "is_found"), [("perplexity", True), ("rest", False)])
def test_perplexitys_academic_mode_finds_the_recording_that_ignored_it(interface, is_found):
    lookup = RecordingLookup(RecordableCall("search", {"query": "kiln", "topic": "academic"}, {}), {}, {}, interface)
    assert (entry(1).call.key in lookup.keys) is is_found

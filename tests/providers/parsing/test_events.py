import json

from hypothesis import given
from hypothesis import strategies as st

from providers.exchange import Reply
from providers.parsing.events import DONE, events

documents = st.dictionaries(
    st.text(max_size=4), st.text("a{}\n\u2028:窑", max_size=6) | st.lists(st.just({}), max_size=2), max_size=3
)


def read(text):
    return list(events(Reply(200, text.encode())))


def event(document, indent=None):
    lines = json.dumps(document, ensure_ascii=False, indent=indent).split("\n")
    return "".join(f"data: {line}\n" for line in lines)


@given(st.lists(documents), st.sampled_from([None, 1]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_events_are_read_back_on_one_line_or_many(sent, indent, ending):
    stream = "".join(f": ping\nevent: message\n{event(each, indent)}\n" for each in sent)
    assert read(f"\ufeff{stream}data:[DONE]".replace("\n", ending)) == [*sent, DONE]


@given(st.lists(documents), st.integers(0, 200))
def test_a_stream_with_no_blank_lines_gives_its_whole_events_wherever_it_is_cut(sent, cut):
    stream = "".join(map(event, sent))
    assert read(stream[:cut]) == sent[: stream[: cut + 1].count("\n")]


def test_an_event_may_have_any_number_of_lines():
    document = {"citations": list(range(500))}
    assert read(event(document, 1)) == [document]


def test_an_event_nested_too_deep_is_left_out():
    assert read('data: {"a": ' + "[" * 100_000 + "}\n\ndata: {}") == [{}]

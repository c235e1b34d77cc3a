import io
import json

from hypothesis import given
from hypothesis import strategies as st

from mcpapi.mcp.framing import MAX_FRAME_BYTES, Frame, framed, read_frames

bodies = st.dictionaries(st.text(max_size=5), st.text(max_size=9)).map(
    lambda each: json.dumps(each, ensure_ascii=False).encode()
)


def frames(data):
    return list(read_frames(io.BytesIO(data)))


@given(st.lists(st.tuples(bodies, st.booleans(), st.sampled_from([b"", b"\n", b"\r\n"]))))
def test_any_mix_of_framings_is_read_back(messages):
    data = b"".join(framed(body, counted=counted) + gap for body, counted, gap in messages)

    assert frames(data) == [Frame(body, counted) for body, counted, _ in messages]


@given(
    st.lists(
        st.one_of(
            st.binary(max_size=9), st.sampled_from([b"Content-Length:", b"\r\n", b"\n", b"-1", b"9" * 30, b"2", b"{}"])
        )
    )
)
def test_noise_yields_no_more_than_was_sent(pieces):
    data = b"".join(pieces)

    assert sum(len(frame.body) for frame in frames(data)) <= len(data)


def test_headers_may_vary_and_a_byte_order_mark_is_dropped():
    data = b"\xef\xbb\xbfcontent-length:2\nContent-Type: application/json\nX-Other: 1\n\n{}\xef\xbb\xbf[]\r\n"

    assert frames(data) == [Frame(b"{}", True), Frame(b"[]", False)]


def test_a_frame_over_the_limit_is_named_and_the_next_one_is_read():
    for counted in (True, False):
        fits, over, following = frames(
            b"".join(framed(b"x" * size, counted=counted) for size in (MAX_FRAME_BYTES, MAX_FRAME_BYTES + 1, 2))
        )
        assert (len(fits.body), "1 MiB" in over.fault, following.body) == (MAX_FRAME_BYTES, True, b"xx")


def test_an_endless_frame_is_refused_before_it_ends():
    stream = io.BytesIO(b"x" * (5 * MAX_FRAME_BYTES))

    assert next(read_frames(stream)).fault
    assert stream.tell() <= MAX_FRAME_BYTES + 2

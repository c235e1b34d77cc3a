import pytest
from hypothesis import given
from hypothesis import strategies as st

from providers.keys import MixedSettingsError, mask, split_keys


@pytest.mark.parametrize(
    "pasted",
    [
        "tvly-a1,tvly-b2=",
        "tvly-a1/tvly-b2=",
        "tvly-a1 / tvly-b2=.",
        "tvly-a1. tvly-b2=.",
        "\ufeff tvly-a1 \r\n\r\ntvly-b2=\u200b\r\n",
        "“tvly-a1”，‘tvly-b2=’；",
        "ｔｖｌｙ－ａ１、tvly-b2=",
        '["tvly-a1", "tvly-b2="]',
        "1. tvly-a1  # 我的\n2. tvly-b2=",
        "- tvly-a1\u00a0\n- `tvly-b2=`",
        'export TAVILY_API_KEYS="tvly-a1"\nAuthorization: Bearer tvly-b2=',
        '{"tavily": ["tvly-a1", "tvly-b2="]}',
        "TAVILY_KEY_1=tvly-a1\nTAVILY_KEY_2 = tvly-b2=",
        "api_keys:\n  - tvly-a1\n  - tvly-b2=",
        "tvly-a1\tYOUR_TAVILY_API_KEY_HERE\ttvly-b2=",
    ],
)
def test_untidy_lists_give_the_clean_keys(pasted):
    assert split_keys(pasted) == ["tvly-a1", "tvly-b2="]


@pytest.mark.parametrize(
    "pasted",
    ["TAVILY_API_KEY=tvly-a1\nBRAVE_API_KEY=b2", "DB_PASSWORD=hunter2", '{"tavily": ["tvly-a1"], "brave": ["b2"]}'],
)
def test_other_secrets_are_not_taken_for_keys(pasted):
    with pytest.raises(MixedSettingsError):
        split_keys(pasted)


def test_a_remark_beside_a_key_is_no_key():
    key = "tvly-" + "a1" * 16
    assert split_keys(f"{key} (work account 2)") == [key]


def test_a_stray_word_is_named_by_position_and_not_quoted():
    with pytest.raises(ValueError, match="^entry 2 is not a key") as caught:
        split_keys("tvly-a1 密钥tvly-b2")

    assert "b2" not in str(caught.value)


def test_a_slash_separates_hexadecimal_keys():
    keys = ["0123456789abcdef0123", "fedcba98-7654-3210-fedc-ba9876543210"]
    assert split_keys("/".join(keys)) == keys


@pytest.mark.parametrize(
    "key", ["q83vASNFZ4mrze8B/I0VniavN7wEjRWe=", "0123abcd.Zx9Yw8Vu", "elastic:ends/with.", "bob:1/bob"]
)
def test_slashes_and_full_stops_that_belong_to_a_key_stay(key):
    assert split_keys(key) == [key]


@given(st.text())
def test_whatever_is_pasted_each_key_can_go_in_a_header(text):
    try:
        keys = split_keys(text)
    except ValueError:
        return
    assert all(key.isascii() and key.isprintable() and " " not in key for key in keys)


@pytest.mark.parametrize(
    ("key", "shown"),
    [("sk-81b7" + "0" * 24 + "e785", "sk-81b7...e785"), ("0" * 14 + "e785", "...e785"), ("short", "****")],
)
def test_a_mask_hides_most_of_a_key(key, shown):
    assert mask(key) == shown

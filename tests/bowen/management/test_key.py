from unittest.mock import Mock

from balancer.models import Change
from providers.models import ApiKey, Provider

FIRST, SECOND = "tvly-" + "a1" * 16, "tvly-" + "b2" * 16


def test_keys_are_added_listed_and_revoked_and_never_printed(bowen):
    added = bowen(
        "key", "add", "tavily", "--label", "team", stdin=f'\ufeffexport TAVILY_API_KEYS="{FIRST}，{SECOND}"\r\n{FIRST}'
    )
    first, second = ApiKey.objects.all()
    second.breaker.hold_open()
    listed = bowen("key", "list")
    revoked = bowen("key", "revoke", str(first.pk))

    assert added == "tavily: 2 added, 1 doubled, 0 doubtful.\n"
    assert [line.split() for line in listed.splitlines()[1:]] == [
        [str(first.pk), "tavily", first.mask, "ok", "0", "-", "team"],
        [str(second.pk), "tavily", second.mask, "held", "0", "-", "team"],
    ]
    assert [key.secret for key in ApiKey.objects.all()] == [SECOND]
    assert FIRST not in listed + revoked
    assert (Change.objects.first().event, Change.objects.first().object_repr) == ("delete", f"tavily {first.mask}")


def test_ending_the_prompt_with_ctrl_d_says_that_there_was_no_key(bowen, monkeypatch):
    monkeypatch.setattr("bowen.management.commands.key.sys", Mock(stdin=Mock(isatty=lambda: True)))
    monkeypatch.setattr("bowen.management.commands.key.getpass", Mock(side_effect=EOFError))

    assert "failed: There was no key" in bowen("key", "add", "tavily")


def test_each_mistake_is_named_and_adds_nothing(bowen):
    assert "looks like a key for Tavily" in bowen("key", "add", "brave", stdin=FIRST)
    assert "failed: provider: must be one of" in bowen("key", "add", "tavly", stdin=FIRST)
    assert "failed: There was no key" in bowen("key", "add", "tavily")
    assert "failed: No key was added: entry 2" in bowen("key", "add", "tavily", stdin=f"{FIRST} 密钥")
    assert "failed: --label" in bowen("key", "add", "tavily", "--label", "x" * 101, stdin=FIRST)
    assert "failed: There is no key with id 7" in bowen("key", "revoke", "7")
    for arguments in (("add", "tavily", FIRST), ("add", FIRST), ("revoke", FIRST)):
        assert (printed := bowen("key", *arguments)).startswith("failed")
        assert FIRST not in printed
    assert not Provider.objects.filter(name__in=["brave", "tavily"]).exists()

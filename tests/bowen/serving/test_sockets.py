from types import SimpleNamespace

from bowen.serving import sockets


def test_on_windows_callers_get_half_of_the_512_sockets_that_its_loop_takes(monkeypatch):
    monkeypatch.setattr(sockets, "sys", SimpleNamespace(platform="win32"))
    assert sockets.max_connections() == 256

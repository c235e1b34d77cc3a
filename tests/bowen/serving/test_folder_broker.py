import errno
from pathlib import Path

import pytest
from celery import Celery

from bowen.serving import celery


@pytest.fixture
def app(settings, tmp_path):
    settings.BOWEN_HOME, settings.BOWEN_REDIS_URL = tmp_path, ""
    with Celery(set_as_current=False, fixups=[]) as app:
        app.conf.update(celery._broker(), task_default_queue="bowen")
        yield app


def waiting_tasks(app):
    with app.connection() as connection:
        messages = iter(lambda: connection.default_channel.basic_get("bowen", no_ack=True), None)
        return [message.headers["task"] for message in messages]


def test_a_task_waits_once_however_often_it_is_sent(app):
    for name in ("bowen.tidy", "bowen.roll_up") * 50:
        app.send_task(name)
    assert waiting_tasks(app) == ["bowen.roll_up", "bowen.tidy"]


def test_a_full_disk_leaves_no_file_and_raises_nothing(app, tmp_path, monkeypatch):
    def write_nothing(file, *_):
        file.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", write_nothing)
    app.send_task("bowen.tidy")
    assert list((tmp_path / "broker/queue").iterdir()) == []


def test_empty_and_cut_files_are_dropped_on_the_way_to_a_good_one(app, tmp_path):
    app.send_task("bowen.tidy")
    for number, content in enumerate([b"", b'{"body": "W1', b"\xff"] * 50):
        (tmp_path / f"broker/queue/{number}_id.bowen.msg").write_bytes(content)

    assert waiting_tasks(app) == ["bowen.tidy"]
    assert list((tmp_path / "broker/queue").iterdir()) == []

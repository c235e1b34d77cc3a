from datetime import UTC, datetime

from balancer.models import App
from bowen.console.display import admin_url
from tests.support.console import staff


async def test_the_list_of_apps_starts_with_the_one_last_used(world):
    for name, day in {"Anybody": None, "Chat": 1, "Editor": 2}.items():
        used_at = day and datetime(2026, 3, day, tzinfo=UTC)
        App.objects.create(client_id=name, name=name, redirect_uris=["http://127.0.0.1/"], used_at=used_at)
    titles = (await (await staff(world)).get(admin_url(App))).texts(".field-title")
    assert [title.partition("http")[0].strip() for title in titles] == ["Editor", "Chat", "Anybody"]

from django.contrib.auth.models import Group, User

from balancer.backoffice.history import acting_as
from balancer.models import AlertChannel, Change, Client, RoutingSettings
from providers.models import ApiKey, Provider


def test_an_edit_names_its_actor_even_after_the_user_has_gone(db):
    routing, ada = RoutingSettings.objects.get(pk=RoutingSettings.load().pk), User.objects.create(username="ada")
    with acting_as(ada, "192.0.2.7"):
        with acting_as("settings import"):
            Client.objects.create(name="default")
        routing.retry_count = 5
        routing.save()
        routing.save()
    ada.delete()

    deleted, changed, added = Change.objects.all()[:3]
    assert (changed.who, changed.remote_addr, changed.details) == ("ada", "192.0.2.7", [("retry_count", "2", "5")])
    assert (added.who, added.event, added.object_repr) == ("settings import", "add", "default")
    assert (deleted.who.startswith("command line"), deleted.event) == (True, "delete")


def test_no_entry_holds_a_secret_or_what_it_is_stored_as(db):
    provider = Provider.objects.create(name="exa", kind="exa", proxy="http://user:first-secret@proxy.sim")
    provider.proxy = "http://user:second-secret@proxy.sim"
    provider.save()
    assert Change.objects.first().details == [("proxy", "(hidden)", "(hidden)")]
    (key,) = provider.add_keys(["0123456789" * 4]).added
    channel = AlertChannel.objects.create(name="ops", url="json://hook.sim/third-secret")
    token = (client := Client(name="app")).issue_token()
    user = User.objects.create_user("ada", password="fourth-secret")
    stored = [provider.proxy_sealed, key.secret_sealed, key.fingerprint, channel.url_sealed, client.token_hash]
    for each in (provider, channel, client, user):
        each.delete()

    history = str(list(Change.objects.values()))

    assert f"exa {key.mask}" in {change.object_repr for change in Change.objects.all() if change.event == "delete"}
    for secret in ["-secret", key.secret, token, user.password, *stored]:
        assert secret[:12] not in history
        assert secret[-12:] not in history


def test_a_role_given_or_taken_is_recorded(db):
    user, auditor = User.objects.create(username="ada"), Group.objects.get(name="auditor")
    user.groups.add(auditor)
    user.groups.remove(auditor)
    assert [change.details for change in Change.objects.all()[:2]] == [
        [("groups", "auditor", "")],
        [("groups", "", "auditor")],
    ]


async def test_a_breaker_is_recorded_when_an_operator_moves_it_and_not_when_a_search_does(world):
    tavily, _ = await world.add("tavily"), await world.add("brave")
    tavily.keys.clear()
    with acting_as("ada"):  # as in the playground
        await world.search()
        breaker = await world.breaker("tavily", 0)
    assert breaker.standing == "invalid"
    assert not Change.objects.filter(content_type__model="breaker").exists()

    with acting_as("ada"):
        breaker.reset()

    entry = Change.objects.get(content_type__model="breaker")
    assert (entry.who, entry.details) == ("ada", [("standing", "invalid", "ok")])
    assert entry.object_repr == str(ApiKey.objects.get(provider__name="tavily"))

"""What a search costs with an OAuth token, and with many people. It is measured as `scale` is."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from bench import servers
from bench.cpu import extra_cpu
from bench.load import Target, fresh, load, served
from bench.report import Row

_MAX_EXTRA = 0.1
_ADD_PEOPLE = """
from datetime import timedelta
from django.contrib.auth.models import User
from django.utils import timezone
from balancer.core.callers import hash_token
from balancer.models import App, Grant, Person, Token
from balancer.people.holders import resource_url
from balancer.people.tokens import new_token
app, until = App.objects.create(client_id="bench", name="bench"), timezone.now() + timedelta(hours=1)
users = User.objects.bulk_create(User(username=f"p{n}") for n in range(%d))
people = Person.objects.bulk_create(Person(user=user) for user in users)
grants = Grant.objects.bulk_create(Grant(person=each, app=app, resource=resource_url()) for each in people)
tokens = {new_token(Token.Kind.ACCESS): grant for grant in grants}
Token.objects.bulk_create(Token(hash=hash_token(t), kind=t[:4], grant=g, expires_at=until) for t, g in tokens.items())
print(*tokens)
"""


def run() -> Iterator[Row]:
    with ExitStack() as stack:
        usual, few, many = _start(stack, 10), _start(stack, 10), _start(stack, 10_000)
        static = replace(usual, tokens=[usual.token])
        for measure, changed, compared_with in (
            ("An OAuth token in place of a client's", replace(few, tokens=few.tokens[:1]), static),
            ("10,000 people searching in turn, in place of 10", many, usual),
        ):
            growth = extra_cpu(changed, compared_with)
            yield Row(measure, f"CPU per search {growth:+.0%}", f"at most +{_MAX_EXTRA:.0%}", growth <= _MAX_EXTRA)
        noise = extra_cpu(replace(few, tokens=[few.token]), static)
    yield Row("A client's token on both servers, which shows the noise", f"CPU per search {noise:+.0%}", "", True)


def _start(stack: ExitStack, people: int) -> Target:
    """Each person has searched once, so their token is known."""
    install = stack.enter_context(servers.new_install())
    install.env |= {"BOWEN_OAUTH": "on", "BOWEN_PUBLIC_URL": "http://127.0.0.1"}
    install.add("tavily", 4).record = False
    target = servers.bowen(install)
    target.tokens = install.python(_ADD_PEOPLE % people).split()

    async def warm_up() -> None:
        async with target.rest() as search:
            assert served(await load(search, fresh(10_000), 32)) == 10_000

    asyncio.run(warm_up())
    return target

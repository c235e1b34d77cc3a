"""The ids that an audit row keeps beside its names, as text such as `,client=12,team=3,provider:tavily=7,`."""

from collections.abc import Iterable, Mapping

from balancer.core.callers import ClientConfig


def of_caller(client: ClientConfig) -> str:
    """A person is a `user`, under the person's id. A client that has no stored row has no id."""
    ids = f",{'user' if client.person else 'client'}={client.id}," if client.id else ","
    return f"{ids}team={client.team.id}," if client.team else ids


def of_providers(names: Iterable[str], ids: Mapping[str, int]) -> str:
    """The part that follows `of_caller`."""
    return "".join([f"provider:{name}={ids[name]}," for name in names if name in ids])


def prefix(kind: str, name: str) -> str:
    """What stands before the id of this kind and name. A row can have several providers, but one of each other kind."""
    return f",provider:{name}=" if kind == "provider" else f",{kind}="


def find(ids: str | None, kind: str, name: str) -> str:
    """The id, or "" if the text has none."""
    return (ids or "").partition(prefix(kind, name))[2].partition(",")[0]

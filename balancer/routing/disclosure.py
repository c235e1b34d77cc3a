"""Who outside Bowen may see a call's text. `why_withheld` decides, and everything that sends text asks it first."""

from collections.abc import Iterable
from dataclasses import field
from typing import Literal, NamedTuple

from balancer.core.callers import ANONYMOUS, ClientConfig
from balancer.core.config import ProviderConfig, RankerConfig
from balancer.core.context_reply import ReplySource
from balancer.core.read_only import read_only
from balancer.core.reading_reply import ReplyPage
from balancer.core.reply import Result
from balancer.policy.url_credentials import holds_credential
from balancer.routing.private_sources import PrivateSources
from providers.direct.addresses import looks_private

# Why a provider would get a query. Its `turn` comes once every provider before it has failed.
Occasion = Literal["turn", "hedge", "later_page", "second_opinion", "pace"]

_NEVER_FOR_A_STAND_IN: dict[Occasion, str] = {
    "hedge": "a keyless engine is no hedge for a keyed provider",
    "later_page": "a keyless engine gives no later page in a keyed provider's place",
    "second_opinion": "a keyless engine gives no second opinion on an empty list",
    "pace": "a keyless engine is no way round a key's rate limit",
}
NOT_ASKED_FOR = "with BOWEN_KEYLESS=auto, a keyless engine serves only a call that asks for it"


class QueryText(NamedTuple):
    """A call's query, for a provider to search for."""

    occasion: Occasion = "turn"


class LinkToRead(NamedTuple):
    """A URL, for a provider to read."""

    url: str
    resolves_privately: bool | None = False  # None if the lookup did not end in time


class Passages(NamedTuple):
    """A call's query and the text that it found, for a ranker or a model to work on."""

    private: bool  # some of the text is from a private provider or address


@read_only
class Audience:
    """What the operator and the caller have said about where one call may go."""

    client: ClientConfig = field(default_factory=lambda: ClientConfig(ANONYMOUS))
    named: frozenset[str] = frozenset()  # the providers that the call names
    private: bool = False  # one of them is private
    any_engine: bool = False  # keyless engines may serve without being named
    stand_ins: frozenset[str] = frozenset()  # the keyless engines that would serve in a keyed provider's place
    redacted_urls: frozenset[str] = frozenset()  # those in which the policy found something to redact
    sources: PrivateSources = field(default_factory=PrivateSources)

    def is_private(self, url: str) -> bool:
        """Whether the URL alone shows that its page's text is private."""
        return looks_private(url) or self.sources.hosts(url)

    def any_private(self, sources: Iterable[Result | ReplyPage | ReplySource]) -> bool:
        """Whether some of these sources' text is from a private provider or address."""
        return any(each.private or self.is_private(each.url) for each in sources)


def why_withheld(
    audience: Audience, recipient: ProviderConfig | RankerConfig, text: QueryText | LinkToRead | Passages
) -> str:
    """Why the recipient may not see this text of the call, or "" if it may."""
    if isinstance(recipient, ProviderConfig) and not audience.client.may_use(recipient.name):
        return "this client may not use it"
    if isinstance(recipient, RankerConfig) or isinstance(text, Passages):
        return _from_a_ranker_or_model(audience, recipient, text)
    if recipient.name not in audience.named:
        if recipient.private:
            return "a private provider serves only a call that names it"
        if audience.private and recipient.adapter.role != "own_reader":
            return "a call that names a private provider goes to no other"
    if recipient.adapter.role == "own_reader":
        return ""
    if isinstance(text, LinkToRead):
        return _from_a_reader(audience, recipient, text)
    if recipient.adapter.role == "public_engine":
        return _from_an_engine(audience, recipient, text)
    return ""


def _from_an_engine(audience: Audience, engine: ProviderConfig, query: QueryText) -> str:
    if not (audience.any_engine or engine.name in audience.named):
        return NOT_ASKED_FOR
    return _NEVER_FOR_A_STAND_IN.get(query.occasion, "") if engine.name in audience.stand_ins else ""


def _from_a_reader(audience: Audience, vendor: ProviderConfig, link: LinkToRead) -> str:
    if link.url in audience.redacted_urls:
        return "the policy lets only the provider direct read this URL"
    # Not even a private vendor gets a private address, since it would fetch it without Bowen's checks.
    if link.resolves_privately or looks_private(link.url):
        return "a private address is read only by the provider direct, within BOWEN_FETCH_ALLOW"
    if link.resolves_privately is None:
        return "its host name was not looked up in time, so it may be at a private address"
    if holds_credential(link.url):
        return "a URL that holds a credential is read only by the provider direct"
    if not vendor.private and (audience.sources.hosts(link.url) or audience.sources.gave(link.url)):
        return "a private provider's page goes to no outside reader"
    return ""


def _from_a_ranker_or_model(
    audience: Audience, recipient: ProviderConfig | RankerConfig, text: QueryText | LinkToRead | Passages
) -> str:
    if recipient.trusted:
        return ""
    if isinstance(recipient, RankerConfig):
        if recipient.ranker != "remote":
            return ""
        if audience.client.allowed_providers:
            return "it is not marked as trusted, and this client may use only certain providers"
    if audience.private or (isinstance(text, Passages) and text.private):
        return "it is not marked as trusted, and the text is private"
    return ""

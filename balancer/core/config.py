"""The configuration as searches see it: an immutable copy of the rows, so that no search reads the database."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from balancer.core.policy import Policy
from providers.adapter import Adapter
from providers.values import Endpoint
from providers.writing import ModelOptions


@dataclass(frozen=True, slots=True)
class KeyConfig:
    id: int  # 0 for the placeholder key of a provider that needs no key
    endpoint: Endpoint
    mask: str
    scope: str  # the usage counter's name, shared by the keys of one account
    spacing: float  # minimum seconds between calls
    monthly_limit: int | None
    free_credits: int | None
    limit_set_on: int | None = None  # the key of its account that sets `monthly_limit`; None if its provider does

    @property
    def allowance(self) -> int:
        """Credits that are lost if unused by the reset, and so are spent first."""
        return (self.monthly_limit if self.free_credits is None else self.free_credits) or 0


@dataclass(frozen=True, slots=True)
class ProviderConfig:
    id: int
    name: str
    adapter: Adapter
    enabled: bool
    timeout: float
    max_results: int
    priority: int
    weight: float
    merge_weight: float
    price: float | None  # set by the operator; if None, the cost that the provider reports is used, or the list price
    reset_day: int
    reset_timezone: str
    keys: tuple[KeyConfig, ...]
    proxy: str = field(repr=False)
    private: bool = False
    base_url: str = ""
    forbidden: bool = False  # switched on, but ruled out by BOWEN_KEYLESS, BOWEN_REPLAY or the demo
    loaded: bool = True  # False when it is switched on, but its row cannot be read
    keys_off: int = 0  # the number of disabled keys, which are not in `keys`
    problems: tuple[str, ...] = ()  # why it, or one of its keys, could not be loaded
    trusted: bool = False  # its models may see private text

    @property
    def model_options(self) -> ModelOptions:
        """Its models, with their limits and prices. It has none if it does not write, or if its options are wrong."""
        if self.keys and "write" in self.adapter.operations:
            with suppress(ValueError):
                self.adapter.check_options(self.keys[0].endpoint.options)
                return ModelOptions.of(self.keys[0].endpoint.options)
        return ModelOptions()


@dataclass(frozen=True, slots=True)
class SceneConfig:
    name: str
    providers: tuple[str, ...]
    keywords: tuple[str, ...]
    include_answer: bool


@dataclass(frozen=True, slots=True)
class Routing:
    retry_count: int
    deadline: float
    long_deadline: float
    hedge_enabled: bool
    breaker_enabled: bool
    failure_threshold: int
    cooldown: float
    monthly_budget: float | None
    reading_first: str


@dataclass(frozen=True, slots=True)
class Caching:
    enabled: bool
    ttl: float
    max_items: int
    max_megabytes: int
    shared: bool


@dataclass(frozen=True, slots=True)
class RankerConfig:
    ranker: str = "lexical"
    model: str = "cross-encoder/ms-marco-MiniLM-L6-v2 + Xenova/all-MiniLM-L6-v2"
    url: str = ""
    key: str = field(default="", repr=False)
    timeout: float = 2.0
    trusted: bool = False  # the service may see private text
    price: float | None = None  # US dollars a call


@dataclass(frozen=True, slots=True)
class Config:
    providers: tuple[ProviderConfig, ...]
    scenes: Mapping[str, SceneConfig]
    routing: Routing
    caching: Caching
    ranking: RankerConfig
    privacy: str
    pepper: bytes = field(repr=False)
    problems: tuple[str, ...] = ()  # a sentence for each row that could not be loaded
    permits_recordings: bool = True
    provider_digest: str = ""  # changes with any setting that can change a provider's reply, or their order
    policy: Policy = field(default_factory=Policy)
    # Every stored API key, enabled or not, so that the policy can detect one in a request.
    stored_keys: tuple[str, ...] = field(default=(), repr=False)
    keyless: str = "auto"  # BOWEN_KEYLESS
    # The search providers that the operator has set up, also those that cannot be loaded. None is private or an engine.
    search_providers: frozenset[str] = frozenset()
    keyless_engines: tuple[str, ...] = field(init=False)  # the names of the providers that mode `free` can use
    provider_ids: Mapping[str, int] = field(init=False)  # by name

    def __post_init__(self) -> None:
        names = tuple(each.name for each in self.providers if each.enabled and each.adapter.role == "public_engine")
        object.__setattr__(self, "keyless_engines", names)
        object.__setattr__(self, "provider_ids", {each.name: each.id for each in self.providers})


def copy_fields(kind: type[Any], row: object) -> Any:
    """A config dataclass filled from the row's fields of the same names."""
    return kind(**{name: getattr(row, name) for name in kind.__dataclass_fields__})

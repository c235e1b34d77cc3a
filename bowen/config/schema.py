"""The YAML file's schema. None means "not set": the Django models define stored settings' defaults and ranges."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from balancer.core import field_types
from providers.units import parse_seconds

Seconds = Annotated[float, BeforeValidator(parse_seconds)]
Whole = Annotated[int, field_types.Number]
Number = Annotated[float, field_types.Number]
Lower = BeforeValidator(lambda value: str(value).strip().lower())
Port = Annotated[Whole, Field(ge=0, le=65535)]


class FileSection(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True)


class Server(FileSection):
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: Port = 8080
    read_timeout: Seconds = 30
    """How long a connection may be idle, and a request may take to arrive. It never cuts a search or a stream."""
    write_timeout: Seconds = 30
    """How much longer a client then has to read the rest of its reply."""


class Metrics(FileSection):
    enabled: bool = True
    """Whether to open the monitor port."""
    host: str = "127.0.0.1"
    port: Port = 9090
    """If it is busy, Bowen warns and runs without it."""
    path: Annotated[str, AfterValidator(lambda path: "/" + path.lstrip("/"))] = "/metrics"


class HealthCheck(FileSection):
    interval: Seconds | None = None
    failure_threshold: Whole | None = None


class ProviderEntry(FileSection):
    kind: Annotated[str, Lower] | None = None
    """Unset, it is the entry's name."""
    enabled: bool | None = None
    base_url: str | None = None
    timeout: Seconds | None = None
    max_results: Whole | None = None
    priority: Whole | None = None
    weight: Number | None = None
    merge_weight: Number | None = None
    rate_limit: str | None = None
    monthly_limit: Whole | None = None
    free_credits: Whole | None = None
    price: Number | None = None
    reset_day: Whole | None = None
    reset_timezone: str | None = None
    proxy: str | None = None
    """An `http://` or `socks5://` URL."""
    options: dict[str, Any] | None = None
    private: bool | None = None
    trusted: bool | None = None
    request: dict[str, Any] | None = None
    """For `http` and presets: the declaration of its call."""
    response: dict[str, Any] | None = None
    """The declaration of its reply."""
    health_check: HealthCheck = HealthCheck()


class Hedge(FileSection):
    enabled: bool | None = None


class CircuitBreakerSection(FileSection):
    enabled: bool | None = None
    failure_threshold: Whole | None = None
    cooldown: Seconds | None = None


class Balancer(FileSection):
    strategy: Annotated[Literal["adaptive", "weighted_round_robin"], Lower] = "adaptive"
    """Both values mean the same."""
    retry_count: Whole | None = None
    deadline: Seconds | None = None
    long_deadline: Seconds | None = None
    monthly_budget: Number | None = None
    hedge: Hedge = Hedge()
    circuit_breaker: CircuitBreakerSection = CircuitBreakerSection()


class Redis(FileSection):
    enabled: bool = False
    """`BOWEN_REDIS_URL` takes the place of these four."""
    addr: str = "127.0.0.1:6379"
    password: str = Field("", repr=False)
    db: Whole = 0


class CacheSection(FileSection):
    enabled: bool | None = None
    ttl: Seconds | None = None
    max_items: Whole | None = None
    max_megabytes: Whole | None = None
    shared: bool | None = None
    redis: Redis = Redis()


class ReadingSection(FileSection):
    first: Annotated[str, Lower] | None = None


class RankingSection(FileSection):
    ranker: Annotated[str, Lower] | None = None
    """`lexical` needs nothing, `local` needs the extra `rerank`, and `remote` calls a service."""
    model: str | None = None
    url: str | None = None
    key: str | None = Field(None, repr=False)
    """The service's key. It is stored encrypted, and never shown."""
    timeout: Seconds | None = None
    trusted: bool | None = None
    price: Number | None = None


class SinkEntry(FileSection):
    kind: Annotated[Literal["http", "splunk_hec", "syslog"], Lower]
    url: str = Field(repr=False)
    """The receiver's address."""
    name: str | None = None
    """Identifies the sink. Unset, it is its kind and host."""
    headers: dict[str, str] = Field({}, repr=False)
    """For `http`."""
    token: str = Field("", repr=False)
    """For `splunk_hec`."""
    enabled: bool = True


class Audit(FileSection):
    privacy: Annotated[str, Lower] | None = None
    retention_days: Whole | None = None
    allow_recordings: bool | None = None
    sinks: list[SinkEntry] | None = None
    """A list of the systems that the audit is sent to."""


class PolicySection(FileSection):
    secrets: Annotated[str, Lower] | None = None
    personal_data: Annotated[str, Lower] | None = None
    terms: list[dict[str, str]] | None = None
    """Each has `match` or `pattern`, and an `action`, which is `block` unless given."""
    blocked_domains: list[str] | None = None
    allowed_domains: list[str] | None = None


def _pairs(rules: object) -> object:
    """Converts `group: name` lines to pairs, in order. A group may map to a list of names."""
    if not isinstance(rules, dict):
        raise ValueError("expected `group: name` lines here")
    return [[group, name] for group, names in rules.items() for name in (names if isinstance(names, list) else [names])]


Names = Annotated[list[str], field_types.Items]
Pairs = Annotated[list[list[str]], BeforeValidator(_pairs)]


class Sso(FileSection):
    allowed_groups: Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] | None = None
    """Who may come in; `"*"` is everyone. With none, the groups that give a role or a team."""
    roles: Pairs | None = None
    """A role, or a list of them, for each group."""
    teams: Pairs | None = None
    """A team for each group."""
    default_team: str | None = None
    groups_claim: str | None = None
    subject_claim: str | None = None
    renew: bool | None = None
    scopes: str | None = None
    max_age: Seconds | None = None
    password_login: Annotated[str, Lower] | None = None
    """Who may log in with a password while single sign-on is set up."""


class MemberLimits(FileSection):
    rate_limit: str | None = None
    max_in_flight: Whole | None = None
    daily_limit: Whole | None = None
    monthly_limit: Whole | None = None
    run_limit: Whole | None = None
    monthly_budget: Number | None = None


class TeamEntry(FileSection):
    monthly_budget: Number | None = None
    member_limits: MemberLimits = MemberLimits()
    allowed_providers: Names | None = None
    private_providers: Names | None = None
    own_cache: bool | None = None
    policy: PolicySection = PolicySection()


class ClientEntry(MemberLimits):
    token_file: str | None = None
    """A file that holds its token."""
    enabled: bool | None = None
    is_admin: bool | None = None
    team: str | None = None
    expires_at: Annotated[datetime, AfterValidator(lambda at: at.replace(tzinfo=at.tzinfo or UTC))] | None = None
    allowed_providers: Names | None = None
    private_providers: Names | None = None
    operations: Names | None = None
    toolset: str | None = None
    defaults: dict[str, Any] | None = None
    policy: PolicySection = PolicySection()


class SettingsDocument(FileSection):
    server: Server = Server()
    providers: dict[str, Any] = {}  # validated one by one later, so that a bad entry is skipped and not fatal
    balancer: Balancer = Balancer()
    cache: CacheSection = CacheSection()
    reading: ReadingSection = ReadingSection()
    ranking: RankingSection = RankingSection()
    audit: Audit = Audit()
    policy: PolicySection = PolicySection()
    sso: Sso = Sso()
    teams: dict[str, TeamEntry] = {}
    clients: dict[str, ClientEntry] = {}
    metrics: Metrics = Metrics()

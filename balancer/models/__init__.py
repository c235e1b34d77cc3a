from balancer.models.alert import Alert, AlertChannel
from balancer.models.anonymous import TokenRequirement
from balancer.models.change import Change
from balancer.models.client import Client
from balancer.models.comparison import ComparedQuestion, Comparison
from balancer.models.crawl_job import CrawlJob
from balancer.models.health import Breaker, KeyCheck
from balancer.models.owners import DeletedKey, OwnerName
from balancer.models.person import Alias, App, Grant, Person, Renewal, Token
from balancer.models.policy import ClientPolicy, PolicySettings
from balancer.models.recording import RecordedCall, Recording
from balancer.models.roll_up import RollUp
from balancer.models.scene import Scene
from balancer.models.seal import Chain, Seal, SealEntry
from balancer.models.search_log import SearchLog, SearchTerms
from balancer.models.settings import AuditSettings, CacheSettings, RankingSettings, RoutingSettings
from balancer.models.sign_in import SignInSettings
from balancer.models.sink import RefusedAccess, Sink, SinkCursor
from balancer.models.team import Team
from balancer.models.usage import Charge, FileFault, Heartbeat, Hold, Imported, Origin, Revision, Usage

SETTINGS = (RoutingSettings, CacheSettings, RankingSettings, AuditSettings, PolicySettings, SignInSettings)

import datetime

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import providers.encryption
import providers.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auditlog", "0017_add_actor_email"),
        ("bowen_providers", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                (
                    "event",
                    models.CharField(
                        choices=[
                            ("key_invalid", "Key rejected"),
                            ("key_spent", "Key out of credit"),
                            ("key_back", "Key works again"),
                            ("provider_down", "Provider down"),
                            ("provider_back", "Provider back"),
                            ("credit_low", "Credit will run out"),
                        ],
                        max_length=16,
                        verbose_name="event",
                    ),
                ),
                ("subject", models.CharField(max_length=200, verbose_name="subject")),
                ("detail", models.TextField(blank=True, verbose_name="detail")),
                ("once", models.CharField(editable=False, max_length=220, null=True, unique=True)),
                ("delivered_to", models.JSONField(default=list, editable=False)),
                ("tries", models.PositiveSmallIntegerField(default=0, editable=False)),
                (
                    "next_try_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False, null=True),
                ),
            ],
            options={
                "verbose_name": "alert",
                "verbose_name_plural": "alerts",
                "ordering": ["-pk"],
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="AlertChannel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=64, unique=True, verbose_name="name")),
                ("url_sealed", providers.encryption.SealedField(editable=False)),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
            ],
            options={
                "verbose_name": "alert channel",
                "verbose_name_plural": "alert channels",
            },
        ),
        migrations.CreateModel(
            name="AuditSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "privacy",
                    models.CharField(
                        choices=[
                            ("full", "Keep queries and URLs in full"),
                            ("hashed", "Keep keyed hashes of them"),
                            ("none", "Keep neither"),
                        ],
                        default="full",
                        help_text="Applies to searches from now on. Logs never hold a query.",
                        max_length=8,
                        verbose_name="privacy",
                    ),
                ),
                (
                    "retention_days",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Days for which audit rows are kept. Leave empty to keep them for ever.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                        verbose_name="retention",
                    ),
                ),
            ],
            options={
                "verbose_name": "audit settings",
                "verbose_name_plural": "audit settings",
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="CacheSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                (
                    "ttl",
                    models.FloatField(
                        default=300,
                        help_text="Seconds for which a reply is served again at no cost.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2592000),
                        ],
                        verbose_name="lifetime",
                    ),
                ),
                (
                    "max_items",
                    models.PositiveIntegerField(
                        default=1000,
                        help_text="Replies kept in each process's memory.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="most entries",
                    ),
                ),
            ],
            options={
                "verbose_name": "cache settings",
                "verbose_name_plural": "cache settings",
                "permissions": [("clear_cache", "Can clear the cache")],
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="Client",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="The app, agent or person that holds the token. The audit shows this name.",
                        max_length=64,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\w[\\w.-]*\\Z", "Use letters, digits, dots, hyphens and underscores, with no spaces."
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                (
                    "is_admin",
                    models.BooleanField(
                        default=False,
                        help_text="The token may also manage Bowen and read the audit.",
                        verbose_name="admin token",
                    ),
                ),
                ("token_hash", models.CharField(blank=True, editable=False, max_length=64)),
                ("token_hint", models.CharField(blank=True, editable=False, max_length=16, verbose_name="token")),
                ("old_token_hash", models.CharField(blank=True, editable=False, max_length=64)),
                (
                    "old_token_until",
                    models.DateTimeField(editable=False, null=True, verbose_name="old token works until"),
                ),
                (
                    "expires_at",
                    models.DateTimeField(
                        blank=True, help_text="After this time its token is refused.", null=True, verbose_name="expires"
                    ),
                ),
                (
                    "rate_limit",
                    models.CharField(
                        blank=True,
                        help_text="Such as 60/min.",
                        max_length=32,
                        validators=[providers.validators.validate_rate],
                        verbose_name="rate limit",
                    ),
                ),
                (
                    "daily_limit",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Days start at midnight UTC.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(1000000000)],
                        verbose_name="searches a day",
                    ),
                ),
                (
                    "monthly_limit",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Months start on the 1st, UTC.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(1000000000)],
                        verbose_name="searches a month",
                    ),
                ),
                (
                    "run_limit",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="For each value of the X-Bowen-Run header. It stops an agent that loops.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(1000000000)],
                        verbose_name="searches a run",
                    ),
                ),
                (
                    "monthly_budget",
                    models.FloatField(
                        blank=True,
                        help_text="US dollars. Past it, only free and cached searches are served.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="monthly budget",
                    ),
                ),
                (
                    "allowed_providers",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="Choose none to allow all.",
                        verbose_name="allowed providers",
                    ),
                ),
                (
                    "toolset",
                    models.CharField(
                        blank=True,
                        help_text="The MCP tools that it sees when it names no set, such as minimal or default,smart.",
                        max_length=100,
                        verbose_name="toolset",
                    ),
                ),
                (
                    "defaults",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='Search fields for calls that leave them out, such as {"max_results": 10}.',
                        verbose_name="default fields",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="added")),
            ],
            options={
                "verbose_name": "client",
                "verbose_name_plural": "clients",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("job", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Imported",
            fields=[
                ("path", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("source", models.TextField()),
                ("value", models.TextField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="KeyCheck",
            fields=[
                (
                    "key",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="last_check",
                        serialize=False,
                        to="bowen_providers.apikey",
                    ),
                ),
                (
                    "checked_at",
                    models.DateTimeField(
                        default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.UTC),
                        verbose_name="checked",
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("remaining", models.FloatField(null=True, verbose_name="credit left")),
                ("resets_at", models.DateTimeField(null=True)),
                ("revived_with", models.FloatField(null=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("config", "Config"),
                            ("clients", "Clients"),
                            ("health", "Health"),
                            ("cache", "Cache"),
                        ],
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("number", models.BigIntegerField(default=0)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="RoutingSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "retry_count",
                    models.PositiveSmallIntegerField(
                        default=2,
                        help_text="Retries of an outage within one provider. Stepping past a bad key is not a retry.",
                        validators=[django.core.validators.MaxValueValidator(10)],
                        verbose_name="retries",
                    ),
                ),
                (
                    "deadline",
                    models.FloatField(
                        default=20,
                        help_text="Seconds for a whole search, over all its attempts.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="deadline",
                    ),
                ),
                (
                    "long_deadline",
                    models.FloatField(
                        default=300,
                        help_text="The same for answers from LLM gateways, and for crawls.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="long deadline",
                    ),
                ),
                (
                    "hedge_enabled",
                    models.BooleanField(
                        default=True,
                        help_text="Give a slow call a rival, and take the first answer.",
                        verbose_name="hedging",
                    ),
                ),
                (
                    "breaker_enabled",
                    models.BooleanField(
                        default=True,
                        help_text="When off, no outage is remembered between searches.",
                        verbose_name="breakers",
                    ),
                ),
                (
                    "failure_threshold",
                    models.PositiveSmallIntegerField(
                        default=5,
                        help_text="This many outages in a row open a breaker.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="failure threshold",
                    ),
                ),
                (
                    "cooldown",
                    models.FloatField(
                        default=30,
                        help_text="Seconds before an open breaker lets one probe through.",
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                        verbose_name="cooldown",
                    ),
                ),
                (
                    "monthly_budget",
                    models.FloatField(
                        blank=True,
                        help_text="US dollars for all clients together. Past it, only free and cached searches are served.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="monthly budget",
                    ),
                ),
            ],
            options={
                "verbose_name": "routing settings",
                "verbose_name_plural": "routing settings",
                "permissions": [("use_playground", "Can search in the playground")],
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="Scene",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=64,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\w[\\w.-]*\\Z", "Use letters, digits, dots, hyphens and underscores, with no spaces."
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                (
                    "providers",
                    models.CharField(
                        help_text="Names in order, with commas between. The first two that are set up are called at once.",
                        max_length=500,
                        verbose_name="providers",
                    ),
                ),
                (
                    "keywords",
                    models.TextField(
                        blank=True,
                        help_text="Words or phrases that pick this scene when the caller names none, with commas between.",
                        verbose_name="keywords",
                    ),
                ),
                (
                    "include_answer",
                    models.BooleanField(
                        default=False,
                        help_text="Ask providers that can for a short summary.",
                        verbose_name="ask for an answer",
                    ),
                ),
            ],
            options={
                "verbose_name": "scene",
                "verbose_name_plural": "scenes",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[],
            options={
                "verbose_name": "change",
                "verbose_name_plural": "history",
                "ordering": ["-timestamp", "-pk"],
                "proxy": True,
                "default_permissions": ("view",),
                "indexes": [],
                "constraints": [],
            },
            bases=("auditlog.logentry",),
        ),
        migrations.CreateModel(
            name="RollUp",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("grain", models.CharField(choices=[("hour", "Hour"), ("day", "Day")], max_length=4)),
                ("start", models.DateTimeField()),
                (
                    "of",
                    models.CharField(
                        choices=[("all", "All"), ("provider", "Provider"), ("client", "Client")], max_length=8
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("searches", models.BigIntegerField(default=0)),
                ("served", models.BigIntegerField(default=0)),
                ("failed", models.BigIntegerField(default=0)),
                ("cache_hits", models.BigIntegerField(default=0)),
                ("spend", models.FloatField(default=0)),
                ("saved", models.FloatField(default=0)),
                ("latencies", models.JSONField(default=list)),
            ],
            options={
                "verbose_name": "statistics",
                "verbose_name_plural": "statistics",
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("grain", "start", "of", "name"), name="one_row_a_bucket")
                ],
            },
        ),
        migrations.CreateModel(
            name="SearchLog",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(verbose_name="time")),
                ("client", models.CharField(max_length=200, verbose_name="client")),
                ("end_user", models.CharField(blank=True, max_length=200, verbose_name="end user")),
                ("run", models.CharField(blank=True, max_length=200, verbose_name="run")),
                ("address", models.CharField(blank=True, max_length=64, verbose_name="address")),
                ("door", models.CharField(max_length=32, verbose_name="door")),
                ("operation", models.CharField(default="search", max_length=16, verbose_name="operation")),
                ("query", models.TextField(blank=True, verbose_name="query")),
                ("options", models.JSONField(default=dict, verbose_name="options")),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("ok", "Served"),
                            ("empty", "Nothing found"),
                            ("partial", "Partly served"),
                            ("stale", "Served stale"),
                            ("failed", "Failed"),
                            ("refused", "Refused"),
                            ("cancelled", "Caller left"),
                        ],
                        max_length=16,
                        verbose_name="outcome",
                    ),
                ),
                ("error", models.TextField(blank=True, verbose_name="error")),
                ("provider", models.CharField(blank=True, max_length=64, verbose_name="provider")),
                ("called", models.TextField(blank=True, verbose_name="sent to")),
                ("cached", models.BooleanField(default=False, verbose_name="cached")),
                ("result_count", models.PositiveIntegerField(default=0, verbose_name="results")),
                ("latency_ms", models.PositiveIntegerField(default=0, verbose_name="latency (ms)")),
                ("cost", models.FloatField(default=0, verbose_name="cost")),
                ("saved", models.FloatField(default=0, verbose_name="saved")),
                ("attempts", models.JSONField(default=list, verbose_name="attempts")),
                ("urls", models.JSONField(default=list, verbose_name="URLs")),
                ("counted", models.BooleanField(db_default=False, editable=False)),
            ],
            options={
                "verbose_name": "search",
                "verbose_name_plural": "searches",
                "ordering": ["-created_at"],
                "default_permissions": ("view",),
                "indexes": [
                    models.Index(fields=["created_at"], name="search_by_time"),
                    models.Index(fields=["client", "created_at"], name="search_by_client"),
                    models.Index(condition=models.Q(("counted", False)), fields=["created_at"], name="search_to_count"),
                    models.Index(
                        condition=models.Q(("end_user", ""), _negated=True),
                        fields=["end_user", "created_at"],
                        name="search_by_end_user",
                    ),
                    models.Index(
                        condition=models.Q(("run", ""), _negated=True),
                        fields=["run", "created_at"],
                        name="search_by_run",
                    ),
                    models.Index(
                        condition=models.Q(("outcome", "ok"), _negated=True),
                        fields=["outcome", "created_at"],
                        name="search_by_outcome",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("scope", models.CharField(max_length=200, verbose_name="scope")),
                ("period", models.CharField(blank=True, max_length=10, verbose_name="period")),
                ("used", models.BigIntegerField(default=0)),
                ("drawn", models.BigIntegerField(default=0)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
            ],
            options={
                "verbose_name": "usage",
                "verbose_name_plural": "usage",
                "default_permissions": ("view",),
                "constraints": [models.UniqueConstraint(fields=("scope", "period"), name="one_row_a_period")],
            },
        ),
        migrations.CreateModel(
            name="Breaker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "held",
                    models.BooleanField(
                        default=False,
                        help_text="No call goes out until an operator resets it.",
                        verbose_name="held open",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("closed", "Closed"), ("open", "Open"), ("half_open", "Half-open")],
                        default="closed",
                        max_length=16,
                        verbose_name="breaker",
                    ),
                ),
                ("reason", models.TextField(blank=True, verbose_name="opened because")),
                ("until", models.DateTimeField(blank=True, null=True, verbose_name="next probe")),
                (
                    "changed_at",
                    models.DateTimeField(
                        default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.UTC), editable=False
                    ),
                ),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("ok", "Working"),
                            ("invalid", "Rejected"),
                            ("spent", "Out of quota"),
                            ("throttled", "Throttled"),
                            ("blocked", "Blocked"),
                            ("retired", "Endpoint retired"),
                        ],
                        default="ok",
                        max_length=16,
                        verbose_name="state",
                    ),
                ),
                ("standing_reason", models.TextField(blank=True, verbose_name="reason")),
                ("standing_until", models.DateTimeField(blank=True, null=True, verbose_name="returns")),
                (
                    "standing_changed_at",
                    models.DateTimeField(
                        default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.UTC), editable=False
                    ),
                ),
                ("failed_checks", models.PositiveIntegerField(default=0, editable=False)),
                ("announced", models.CharField(blank=True, editable=False, max_length=16)),
                (
                    "key",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="bowen_providers.apikey",
                        verbose_name="key",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="breakers",
                        to="bowen_providers.provider",
                        verbose_name="provider",
                    ),
                ),
            ],
            options={
                "verbose_name": "breaker",
                "verbose_name_plural": "breakers",
                "ordering": ["provider__name", models.OrderBy(models.F("key_id"), nulls_first=True)],
                "default_permissions": ("view", "change"),
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("key", None)), fields=("provider",), name="one_a_provider"
                    )
                ],
            },
        ),
    ]

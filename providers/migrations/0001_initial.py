import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import providers.encryption
import providers.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Provider",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="What callers and the audit call it.",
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
                    "kind",
                    models.CharField(
                        max_length=64, validators=[providers.validators.validate_kind], verbose_name="kind"
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                (
                    "base_url",
                    models.CharField(
                        blank=True,
                        help_text="Leave empty for the provider's own. Its keys are sent to this address.",
                        max_length=500,
                        validators=[providers.validators.validate_base_url],
                        verbose_name="address",
                    ),
                ),
                ("proxy_sealed", providers.encryption.SealedField(blank=True, editable=False)),
                (
                    "timeout",
                    models.FloatField(
                        blank=True,
                        help_text="Seconds for one call. Leave empty for this kind's usual time.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.05),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="timeout",
                    ),
                ),
                (
                    "max_results",
                    models.PositiveSmallIntegerField(
                        default=20,
                        help_text="The most that it is asked for.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="most results",
                    ),
                ),
                ("priority", models.IntegerField(default=0, help_text="Lower goes first.", verbose_name="priority")),
                (
                    "weight",
                    models.FloatField(
                        default=1,
                        help_text="Its share of searches among providers of equal priority.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="weight",
                    ),
                ),
                (
                    "merge_weight",
                    models.FloatField(
                        default=1,
                        help_text="Its say when lists of results are merged.",
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="merge weight",
                    ),
                ),
                (
                    "rate_limit",
                    models.CharField(
                        blank=True,
                        help_text="For each key, such as 1/s or 100/min. Calls are spaced evenly.",
                        max_length=32,
                        validators=[providers.validators.validate_rate],
                        verbose_name="rate limit",
                    ),
                ),
                (
                    "monthly_limit",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Credits for each key. Never exceeded.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(1000000000)],
                        verbose_name="monthly limit",
                    ),
                ),
                (
                    "free_credits",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Credits a month that each key gets for nothing. They are used first and cost nothing.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(1000000000)],
                        verbose_name="free credits",
                    ),
                ),
                (
                    "price",
                    models.FloatField(
                        blank=True,
                        help_text="US dollars for one credit. Leave empty for the list price.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="price",
                    ),
                ),
                (
                    "reset_day",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="The day of the month on which credits come back.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(31),
                        ],
                        verbose_name="reset day",
                    ),
                ),
                (
                    "reset_timezone",
                    models.CharField(
                        default="UTC",
                        help_text="The zone whose midnight starts that day.",
                        max_length=64,
                        validators=[providers.validators.validate_timezone],
                        verbose_name="reset time zone",
                    ),
                ),
                (
                    "check_interval",
                    models.FloatField(
                        default=60,
                        help_text="Seconds between calls to its free usage endpoint, if it has one.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2678400),
                        ],
                        verbose_name="check interval",
                    ),
                ),
                (
                    "check_failure_threshold",
                    models.PositiveSmallIntegerField(
                        default=3,
                        help_text="This many failed checks in a row open its breaker.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="failed checks",
                    ),
                ),
                (
                    "options",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="Settings that only this kind has, as JSON.",
                        verbose_name="options",
                    ),
                ),
            ],
            options={
                "verbose_name": "provider",
                "verbose_name_plural": "providers",
                "ordering": ["priority", "name"],
            },
        ),
        migrations.CreateModel(
            name="Vault",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("pepper_sealed", providers.encryption.SealedField(editable=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("secret_sealed", providers.encryption.SealedField(editable=False)),
                ("fingerprint", models.CharField(editable=False, max_length=64)),
                ("mask", models.CharField(editable=False, max_length=32, verbose_name="key")),
                (
                    "label",
                    models.CharField(
                        blank=True, help_text="A note for yourself.", max_length=100, verbose_name="label"
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                (
                    "account",
                    models.CharField(
                        blank=True,
                        help_text="Keys of one provider with the same account share one quota and one rate.",
                        max_length=64,
                        verbose_name="account",
                    ),
                ),
                (
                    "rate_limit",
                    models.CharField(
                        blank=True,
                        help_text="Such as 1/s. Leave empty for the provider's setting.",
                        max_length=32,
                        validators=[providers.validators.validate_rate],
                        verbose_name="rate limit",
                    ),
                ),
                (
                    "monthly_limit",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Credits. Leave empty for the provider's setting.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(1000000000)],
                        verbose_name="monthly limit",
                    ),
                ),
                (
                    "free_credits",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Credits. Leave empty for the provider's setting.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(1000000000)],
                        verbose_name="free credits",
                    ),
                ),
                ("source", models.CharField(blank=True, editable=False, max_length=100, verbose_name="source")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="added")),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keys",
                        to="bowen_providers.provider",
                        verbose_name="provider",
                    ),
                ),
            ],
            options={
                "verbose_name": "API key",
                "verbose_name_plural": "API keys",
                "ordering": ["provider__name", "pk"],
                "constraints": [models.UniqueConstraint(fields=("provider", "fingerprint"), name="one_row_a_key")],
            },
        ),
    ]

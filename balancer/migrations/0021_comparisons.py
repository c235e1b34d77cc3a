import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import providers.encryption


class Migration(migrations.Migration):
    dependencies = [
        ("bowen_balancer", "0020_owners_from_history"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Comparison",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("end_user", models.CharField(max_length=200)),
                ("address", models.CharField(blank=True, max_length=64)),
                ("drawn", models.BooleanField(default=False)),
                ("providers", models.JSONField()),
                ("options", models.JSONField(default=dict)),
                ("max_cost", models.FloatField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Not started"),
                            ("waiting", "Waiting to start"),
                            ("running", "Running"),
                            ("done", "Finished"),
                            ("cancelled", "Cancelled"),
                            ("capped", "Stopped at its cap"),
                            ("limited", "Stopped by a limit"),
                            ("failing", "Stopped, since every provider fails"),
                            ("interrupted", "Interrupted"),
                        ],
                        default="draft",
                        max_length=16,
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                ("cancelling", models.BooleanField(default=False)),
                ("renewed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("first_call", models.UUIDField(null=True)),
                ("cost", models.FloatField(default=0)),
                ("size", models.PositiveIntegerField(default=0)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "comparison",
                "verbose_name_plural": "comparisons",
                "ordering": ["-pk"],
                "default_permissions": ("delete",),
            },
        ),
        migrations.CreateModel(
            name="ComparedQuestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveSmallIntegerField()),
                ("source", models.UUIDField(null=True)),
                ("pending_sealed", providers.encryption.SealedField(blank=True)),
                ("scores", models.JSONField(null=True)),
                ("blocked", models.BooleanField(default=False)),
                ("text", models.TextField(blank=True)),
                ("shown", models.JSONField(default=dict)),
                (
                    "comparison",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="bowen_balancer.comparison",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "default_permissions": (),
            },
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bowen_balancer", "0012_reading_order_and_trusted_ranker"),
    ]

    operations = [
        migrations.CreateModel(
            name="Charge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("process", models.CharField(max_length=32)),
                ("amounts", models.JSONField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("process", models.CharField(max_length=32)),
                ("scope", models.CharField(db_index=True, max_length=200)),
                ("period", models.CharField(blank=True, max_length=10)),
                ("amount", models.BigIntegerField()),
                ("renewed_at", models.FloatField()),
                ("lapsed", models.BooleanField(default=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Origin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("mark", models.CharField(blank=True, max_length=64)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AlterField(
            model_name="alert",
            name="event",
            field=models.CharField(
                choices=[
                    ("key_invalid", "Key rejected"),
                    ("key_spent", "Key out of credit"),
                    ("key_back", "Key works again"),
                    ("provider_down", "Provider down"),
                    ("provider_back", "Provider back"),
                    ("credit_low", "Credit will run out"),
                    ("audit_broken", "The audit does not match its seals"),
                    ("sink_behind", "Sink is behind"),
                    ("sink_back", "Sink caught up"),
                    ("restored", "Restored from a backup"),
                    ("file_refused", "The settings file was refused"),
                    ("guard_kept", "A guard was left out, and still holds"),
                    ("retention_cut", "Retention was shortened"),
                ],
                max_length=16,
                verbose_name="event",
            ),
        ),
        migrations.AlterField(
            model_name="seal",
            name="reason",
            field=models.CharField(
                blank=True,
                choices=[
                    ("erase", "Erased"),
                    ("retention", "Deleted by retention"),
                    ("restore", "Restored from a backup"),
                ],
                max_length=16,
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bowen_balancer", "0017_two_ranking_models"),
    ]

    operations = [
        migrations.CreateModel(
            name="CrawlJob",
            fields=[
                ("id_hash", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("owner", models.CharField(db_index=True, max_length=32)),
                ("client", models.CharField(max_length=200)),
                ("app", models.CharField(blank=True, max_length=200)),
                ("end_user", models.CharField(blank=True, max_length=200)),
                ("created_at", models.FloatField()),
                ("renewed_at", models.FloatField()),
                ("expires_at", models.FloatField(db_index=True)),
                ("status", models.CharField(default="running", max_length=16)),
                ("size", models.PositiveIntegerField(default=0)),
                ("result", models.BinaryField(default=b"")),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]

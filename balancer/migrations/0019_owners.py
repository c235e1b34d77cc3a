from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [("bowen_balancer", "0018_crawl_jobs")]

    operations = [
        migrations.CreateModel(
            name="DeletedKey",
            fields=[
                ("scope", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("provider_id", models.BigIntegerField()),
                ("hint", models.CharField(max_length=64)),
            ],
            options={"default_permissions": ()},
        ),
        migrations.CreateModel(
            name="OwnerName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("provider", "Provider"), ("client", "Client"), ("team", "Team"), ("user", "User")],
                        max_length=8,
                    ),
                ),
                ("owner", models.CharField(db_index=True, max_length=40)),
                ("name", models.CharField(db_index=True, max_length=200)),
                ("since", models.DateTimeField(default=timezone.now)),
                ("current", models.BooleanField(default=True)),
            ],
            options={"default_permissions": ()},
        ),
        # Null and with no default, so that neither database rewrites the table.
        migrations.AddField(model_name="searchlog", name="owners", field=models.TextField(editable=False, null=True)),
    ]

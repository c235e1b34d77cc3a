from typing import Any

from django.db import migrations, models


def leave_notice(apps: Any, _editor: Any) -> None:
    """Only a database that Bowen has started on has a vault. See bowen.serving.moved_defaults."""
    if apps.get_model("bowen_providers", "Vault").objects.exists():
        for command in ("serve", "stdio"):
            apps.get_model("bowen_balancer", "Imported").objects.get_or_create(
                path=f"moved-defaults/{command}", defaults={"source": "migration"}
            )


class Migration(migrations.Migration):
    dependencies = [("bowen_balancer", "0015_mark_upgrade"), ("bowen_providers", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="recordedcall", name="rules", field=models.PositiveSmallIntegerField(db_default=1)
        ),
        migrations.RunPython(leave_notice, migrations.RunPython.noop),
    ]

from typing import Any

from django.db import migrations


def mark_upgrade(apps: Any, schema_editor: Any) -> None:
    """Lets the first import accept the mistakes that the settings file already had; see bowen.config.mistakes."""
    records = apps.get_model("bowen_balancer", "Imported").objects
    if records.exists():
        records.get_or_create(path="upgraded", defaults={"source": "migration"})


class Migration(migrations.Migration):
    dependencies = [("bowen_balancer", "0014_tokens_cache_and_renewals")]

    operations = [migrations.RunPython(mark_upgrade, migrations.RunPython.noop)]

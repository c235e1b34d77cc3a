from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bowen_balancer", "0016_recording_rules_and_notice"),
    ]

    operations = [
        migrations.AlterField(
            model_name="rankingsettings",
            name="model",
            field=models.CharField(
                blank=True,
                default="cross-encoder/ms-marco-MiniLM-L6-v2 + Xenova/all-MiniLM-L6-v2",
                help_text=(
                    "A name on the model hub, a folder, or the name that the service knows. "
                    "Join several local models with +."
                ),
                max_length=255,
                verbose_name="model",
            ),
        ),
    ]

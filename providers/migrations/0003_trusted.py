from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bowen_providers", "0002_declared_and_private")]

    operations = [
        migrations.AddField(
            model_name="provider",
            name="trusted",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="For a model that you run. It may see private sources' questions and text.",
                verbose_name="trusted",
            ),
        ),
    ]

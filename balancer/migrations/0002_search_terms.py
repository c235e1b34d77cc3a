import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TABLE = "bowen_balancer_searchterms"
FTS = f"{TABLE}_fts"
# Django remakes a SQLite table to alter it, and loses its triggers: a migration that does so must add them again.
INDEX = {
    "sqlite": [
        f"CREATE VIRTUAL TABLE {FTS} USING fts5"
        f"(terms, content={TABLE}, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)",
        f"CREATE TRIGGER {FTS}_add AFTER INSERT ON {TABLE} BEGIN "
        f"INSERT INTO {FTS} (rowid, terms) VALUES (new.id, new.terms); END",
        f"CREATE TRIGGER {FTS}_drop AFTER DELETE ON {TABLE} BEGIN "
        f"INSERT INTO {FTS} ({FTS}, rowid, terms) VALUES ('delete', old.id, old.terms); END",
    ],
    "postgresql": [f"CREATE INDEX search_by_terms ON {TABLE} USING gin (string_to_array(terms, ' '))"],
}


def add_index(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in INDEX[editor.connection.vendor]:
        editor.execute(statement)


def drop_index(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    editor.execute(f"DROP TABLE IF EXISTS {FTS}")  # the rest goes with the model's table


class Migration(migrations.Migration):
    dependencies = [("bowen_balancer", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="SearchTerms",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("terms", models.TextField()),
                (
                    "search",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bowen_balancer.searchlog"
                    ),
                ),
            ],
            options={"default_permissions": ()},
        ),
        migrations.RunPython(add_index, drop_index),
    ]

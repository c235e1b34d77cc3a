from contextlib import contextmanager

from django.db import connection


@contextmanager
def table_unavailable(model):
    """Every query on the model fails meanwhile, as in an outage."""
    table = model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(f"ALTER TABLE {table} RENAME TO away")
        try:
            yield
        finally:
            cursor.execute(f"ALTER TABLE away RENAME TO {table}")

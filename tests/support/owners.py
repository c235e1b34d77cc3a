from django.contrib.auth.models import User


def rename(row, name):
    setattr(row, "username" if isinstance(row, User) else "name", name)
    row.save()

"""The Django settings that only the admin needs."""

CONSOLE_APPS = ["unfold", "django.contrib.admin"]
CONSOLE_MIDDLEWARE: list[str] = []

UNFOLD = {"SITE_TITLE": "Bowen", "SITE_HEADER": "Bowen"}

from django.apps import AppConfig


class BowenConfig(AppConfig):
    name = "bowen"
    verbose_name = "Bowen"

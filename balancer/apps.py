from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class BalancerConfig(AppConfig):
    name = "balancer"
    label = "bowen_balancer"
    verbose_name = _("Searching")

    def ready(self) -> None:
        from balancer.storage.signals import connect  # the models load only once the apps have

        connect()

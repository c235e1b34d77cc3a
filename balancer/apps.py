from django.apps import AppConfig
from django.contrib.auth.signals import user_login_failed
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class BalancerConfig(AppConfig):
    name = "balancer"
    label = "bowen_balancer"
    verbose_name = _("Searching")

    def ready(self) -> None:
        # Imported here, since models cannot be imported until Django has loaded every app.
        from balancer import signals
        from balancer.audit import refused_access
        from balancer.backoffice import history
        from balancer.backoffice.roles import create_roles
        from balancer.storage import owner_names

        signals.connect()
        owner_names.connect()
        history.connect()
        user_login_failed.connect(refused_access.note_login)
        post_migrate.connect(create_roles, sender=self)
        post_migrate.connect(owner_names.reserve_ids, sender=self)

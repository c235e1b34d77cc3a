from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "bowen.console"
    label = "bowen_console"
    default = True


class ThemeConfig(AppConfig):
    """Installs Unfold's templates and static files. Unfold's own AppConfig would load its widgets in every command."""

    name = "unfold"

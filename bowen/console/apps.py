from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "bowen.console"
    label = "bowen_console"
    default = True


class ThemeConfig(AppConfig):
    """Unfold's templates and files. Its own configuration would import its widgets in every command."""

    name = "unfold"

"""Errors in the settings, which stop a start."""


class SettingsError(Exception):
    """A setting that Bowen cannot run with. The message names its place and the fix, and never a secret."""


class DatabaseUnavailable(SettingsError):
    pass

"""Errors in the settings, which stop a start."""


class SettingsError(Exception):
    """A setting that Bowen cannot run with. The message says where it is and how to fix it, and holds no secret."""


class DatabaseUnavailable(SettingsError):
    pass

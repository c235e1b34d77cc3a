"""Where the data folder and the settings files are."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from bowen.config.errors import SettingsError

_CONFIGS_NEARBY = ("config/mcp/web-search.yaml", "../../config/mcp/web-search.yaml")


def data_folder() -> Path:
    folder = Path(os.environ.get("BOWEN_HOME") or user_data_path("bowen", appauthor=False)).expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077 and _owner(folder) == _user():
            folder.chmod(0o700)
    except OSError as error:
        raise SettingsError(f"The data folder {folder} cannot be used ({error.strerror}). Set BOWEN_HOME.") from None
    return folder


def kept_secret(file: Path, generate: Callable[[], str] = lambda: secrets.token_urlsafe(48)) -> str:
    """Returns the secret in the file, generating it on first use. Safe when several processes start at once."""
    if not file.exists():
        with FileLock(file.with_name("secrets.lock")):
            if not file.exists():
                draft = file.with_suffix(".draft")
                with open(draft, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
                    stream.write(generate() + "\n")
                    stream.flush()
                    os.fsync(stream.fileno())
                draft.replace(file)
    return file.read_text("utf-8-sig").strip()


def config_file(*, nearby: bool = False) -> Path | None:
    """Finds the settings file. With `nearby`, paths relative to the working directory are also tried.

    Only `serve` sets `nearby`, because editors start `stdio` inside repositories that may be untrusted.
    """
    usual = (data_folder() / "config.yaml", Path("/etc/bowen/config.yaml"))
    return _find("BOWEN_CONFIG", _CONFIGS_NEARBY if nearby else (), usual)


def keys_file(*, nearby: bool = False) -> Path | None:
    return _find("BOWEN_KEYS_FILE", ("keys.json",) if nearby else (), (data_folder() / "keys.json",))


def read_file(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise SettingsError(f"{file} cannot be read: {error.strerror}.") from None


def read_secret(file: Path, where: str) -> str:
    """The text of a file that holds a secret. `where` is the setting that names the file."""
    try:
        return file.read_text("utf-8-sig").strip()
    except OSError as error:
        raise SettingsError(f"{where}: {file} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise SettingsError(f"{where}: {file} is not text in UTF-8. Save it as UTF-8.") from None


def _find(variable: str, nearby: tuple[str, ...], usual: tuple[Path, ...]) -> Path | None:
    if named := os.environ.get(variable):
        return None if named == os.devnull else Path(named).expanduser().absolute()
    trusted = [
        Path(os.path.abspath(name)) for name in nearby if os.path.isfile(name) and _owner(Path(name)) in (0, _user())
    ]
    return next((file for file in (*trusted, *usual) if os.path.isfile(file)), None)


def _owner(path: Path) -> int:
    return path.stat().st_uid


def _user() -> int:
    return os.geteuid() if hasattr(os, "geteuid") else 0  # Windows reports every owner as 0

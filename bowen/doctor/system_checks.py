"""Checks of the installation, such as its data folder, database, Redis and settings. None calls a provider."""

import shutil
import tempfile
from collections.abc import Iterator
from urllib.parse import urlsplit

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from redis import Redis, RedisError

from balancer.audit.tracing import TracingUnavailable, open_tracer
from balancer.backoffice.jobs.checks import checks_are_late
from balancer.models import Revision, SignInSettings
from balancer.models.anonymous import TokenRequirement, anonymous_mode
from balancer.people.issuer import IssuerError, issuer
from bowen.bootstrap import prepare
from bowen.config.errors import DatabaseUnavailable, SettingsError
from bowen.console.warnings import of_settings
from bowen.doctor.result import CheckResult
from bowen.encrypted_values import encrypted_values
from providers.encryption import WrongEncryptionKey, decrypt

_LITTLE_SPACE = 200 * 1024**2


def data_folder() -> Iterator[CheckResult]:
    home = settings.BOWEN_HOME
    try:
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        fix = "Give this user the folder, or set BOWEN_HOME to another."
        yield CheckResult("FAIL", "data", f"{home} cannot be written: {error.strerror}.", fix)
        return
    if (free := shutil.disk_usage(home).free) < _LITTLE_SPACE:
        fix = "Free some space, or set a retention in the audit settings."
        yield CheckResult("warn", "data", f"{home} has only {free // 1024**2} MiB free.", fix)
    else:
        yield CheckResult("ok", "data", str(home))
    if waiting := list(home.glob("spool/*.json")):
        fix = "Run `bowen serve` with the database up: it stores them."
        yield CheckResult("warn", "audit", f"{len(waiting)} files of audit rows wait in {home / 'spool'}.", fix)
    for file in home.glob("spool/*.damaged"):
        fix = "Repair its JSON and rename it to end in .json, or delete it."
        yield CheckResult("warn", "audit", f"{file} holds audit rows that could not be read.", fix)


def redis() -> Iterator[CheckResult]:
    if not (url := settings.BOWEN_REDIS_URL):
        yield CheckResult("ok", "redis", "Not set. Only several workers or nodes need it.")
        return
    try:
        with Redis.from_url(url, socket_connect_timeout=3, socket_timeout=3) as client:
            client.ping()
    except (RedisError, OSError, ValueError) as error:
        # A ValueError's message is not shown, since it can quote the password in the URL.
        cause = "its URL cannot be read" if isinstance(error, ValueError) else error
        fix = "Start Redis, or correct BOWEN_REDIS_URL, the MCP_WEB_SEARCH_REDIS_ variables or cache.redis in the file."
        yield CheckResult("FAIL", "redis", f"Redis does not answer: {cause}", fix)
    else:
        yield CheckResult("ok", "redis", f"Answers at {urlsplit(url).netloc.rpartition('@')[2]}")


def database_and_settings() -> Iterator[CheckResult]:
    file, problem, warnings = settings.BOWEN_FILE, None, []
    try:
        warnings = prepare()
    except (DatabaseUnavailable, OSError) as error:
        yield database_failure(error)
        return
    except SettingsError as error:
        if isinstance(error.__context__, WrongEncryptionKey):  # the `encryption` check reports this error
            return
        problem = error
    except WrongEncryptionKey:
        return
    Revision.objects.filter(topic="").update(number=0)  # a no-op write, to detect a read-only database
    yield CheckResult("ok", "database", f"{connection.display_name}, {connection.settings_dict['NAME']}")
    fix = "Correct the line or variable named."
    # An import warns only of what it changes, so a mistake that a running server has imported is found in its row.
    stored = [each for each in of_settings() if not any(str(each.detail) in warning for warning in warnings)]
    if problem:
        yield CheckResult("FAIL", "settings", str(problem), fix)
    elif not (warnings or stored):
        yield CheckResult("ok", "settings", str(file.path or "No settings file; none is needed."))
    yield from (CheckResult("warn", "settings", warning, fix) for warning in warnings)
    for each in stored:
        yield CheckResult("warn", "settings", f"{each.title}. {each.detail}", "Correct it in the file or the admin.")


def database_failure(error: Exception) -> CheckResult:
    if connection.vendor == "sqlite":
        name = connection.settings_dict["NAME"]
        fix = (
            f"Check that this user can write {name}. If it is damaged, restore a backup, or move it away to start anew."
        )
    else:
        fix = "Start PostgreSQL, or correct BOWEN_DATABASE_URL. Its user must be able to create and write tables."
    return CheckResult("FAIL", "database", str(error), fix)


def encryption() -> Iterator[CheckResult]:
    values, first, lost, older = list(encrypted_values()), Fernet(settings.BOWEN_ENCRYPTION_KEYS[0]), 0, 0
    for value in values:
        try:
            decrypt(value.ciphertext)
            first.decrypt(value.ciphertext)
        except WrongEncryptionKey:
            lost += 1
        except InvalidToken:
            older += 1
    if lost:
        file = settings.BOWEN_HOME / "encryption_keys"
        fix = f"Add the key that they were written with to BOWEN_ENCRYPTION_KEYS or, if that is unset, to {file}."
        yield CheckResult("FAIL", "encryption", f"{lost} of {len(values)} stored secrets cannot be decrypted.", fix)
    elif older:
        text = f"{older} of {len(values)} stored secrets are under an older key."
        yield CheckResult("warn", "encryption", text, "Run `bowen rotate_keys`.")
    else:
        yield CheckResult("ok", "encryption", "Every stored secret opens with the first key.")


def access() -> Iterator[CheckResult]:
    results = []
    if not User.objects.filter(is_superuser=True, is_staff=True, is_active=True).exists():
        fix = "Run `bowen createsuperuser`." if User.objects.exists() else "Run `bowen serve` or `bowen password`."
        results.append(CheckResult("warn", "access", "No superuser can log in to the admin.", fix))
    if settings.BOWEN_ANONYMOUS == "on":
        fix = "Unset BOWEN_ANONYMOUS, and give each client a token with `bowen token NAME`."
        results.append(CheckResult("warn", "access", "Anyone who can reach Bowen can spend its keys.", fix))
    public = urlsplit(settings.BOWEN_PUBLIC_URL)
    if public.scheme == "http" and public.hostname not in ("localhost", "127.0.0.1", "::1"):
        fix = "Put a TLS proxy in front, and make BOWEN_PUBLIC_URL an https address."
        results.append(CheckResult("warn", "access", "Tokens and passwords cross the network in the clear.", fix))
    mode = anonymous_mode(TokenRequirement.objects.exists())
    yield from results or [CheckResult("ok", "access", f"Anonymous searching is {mode}.")]


def scheduler() -> Iterator[CheckResult]:
    if checks_are_late():
        fix = "Run `bowen serve` without --no-scheduler, or run `bowen scheduler`."
        yield CheckResult("warn", "scheduler", "Not running, so there are no health checks, alerts or retention.", fix)
    else:
        yield CheckResult("ok", "scheduler", "Running.")


def tracing() -> Iterator[CheckResult]:
    try:
        tracer = open_tracer()
    except TracingUnavailable as error:
        yield CheckResult("FAIL", "tracing", str(error))
        return
    if tracer:
        tracer.close()
        yield CheckResult("ok", "tracing", "Spans go to the OTLP endpoint, over HTTP.")


def sign_in(*, live: bool) -> Iterator[CheckResult]:
    if not (url := settings.BOWEN_OIDC_ISSUER):
        return
    rules = SignInSettings.load().rules()
    if not (rules.allowed_groups or rules.roles or rules.teams):
        fix = "Name the groups that may, in sso.allowed_groups or under Sign-in in the admin."
        yield CheckResult("warn", "settings", "Single sign-on is set up, but nobody may come in.", fix)
    try:
        answers = live and issuer().metadata()
    except IssuerError as error:
        yield CheckResult("FAIL", "sign-in", f"{url} cannot be used: {error}.", "Correct BOWEN_OIDC_ISSUER.")
    else:
        yield CheckResult("ok", "sign-in", f"{url} {'answers' if answers else 'is the issuer; --live asks it'}.")

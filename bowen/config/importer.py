"""Writes files and variables into the database: only what changed since the last import, so that an edit in
the admin survives a restart."""

import structlog
from django.conf import settings
from django.db import transaction

from balancer.backoffice.history import acting_as
from balancer.models import (
    AuditSettings,
    CacheSettings,
    Client,
    PolicySettings,
    RankingSettings,
    RoutingSettings,
    SignInSettings,
    Sink,
)
from balancer.models.anonymous import TOKENS_REQUIRED, TokenRequirement, anonymous_mode
from bowen.config import environment
from bowen.config.built_in import add_built_in
from bowen.config.caller_import import import_callers
from bowen.config.desired_state import DesiredState, Fields, from_file
from bowen.config.errors import SettingsError
from bowen.config.files import keys_file
from bowen.config.key_import import import_keys
from bowen.config.key_sources import add_keys
from bowen.config.row_writer import RowWriter
from bowen.config.sink_import import desired_sinks
from bowen.config.upstream_variables import add_gateways, add_relay
from bowen.config.yaml_file import YamlFile
from providers.keys import is_placeholder
from providers.models import Provider

_SECTIONS = {
    "balancer": RoutingSettings,
    "cache": CacheSettings,
    "reading": RoutingSettings,
    "ranking": RankingSettings,
    "audit": AuditSettings,
    "policy": PolicySettings,
}

log = structlog.get_logger(__name__)


def import_settings(file: YamlFile, *, serving: bool) -> list[str]:
    """Imports all the settings in one transaction. Logs and returns the warnings, or raises SettingsError."""
    with transaction.atomic(), acting_as("settings import"):
        add_built_in()
        desired, writer = from_file(file), RowWriter()
        mode_before = anonymous_mode(TokenRequirement.objects.exists())
        _default_token(writer, desired)
        add_gateways(desired, serving=serving)
        add_relay(desired, int(environment.text("BOWEN_OWN_PORT") or file.document.server.port))
        add_keys(desired, Provider.objects.values_list("name", flat=True), keys_file(nearby=serving))
        for name, model in _SECTIONS.items():
            writer.update(model.load(), f"{name}/", desired.sections[name], desired)
        _providers(writer, desired)
        _sinks(writer, desired_sinks(file), desired)
        import_callers(writer, file, desired)
        writer.update(SignInSettings.load(), "sso/", desired.sections["sso"], desired)  # after the teams that it names
        import_keys(desired, serving=serving)
        if settings.BOWEN_OIDC_ISSUER or settings.BOWEN_OAUTH:
            TokenRequirement.begin()
        if anonymous_mode(TokenRequirement.objects.exists()) != mode_before:
            log.warning(str(TOKENS_REQUIRED))
    for warning in desired.warnings:
        log.warning(warning)
    return desired.warnings


def _default_token(writer: RowWriter, desired: DesiredState) -> None:
    token = environment.text("BOWEN_TOKEN")
    if is_placeholder(token):  # anyone could guess it
        desired.warnings.append("BOWEN_TOKEN: a placeholder stands where a token should, and counts as unset.")
    elif token and writer.changed("token", token):
        Client.objects.get_or_create(name="default")[0].issue_token(token=token)
        writer.remember("token", token, "BOWEN_TOKEN")


def _providers(writer: RowWriter, desired: DesiredState) -> None:
    stored = {row.name: row for row in Provider.objects.all()}
    for name in (desired.providers.keys() | stored.keys()) - desired.skipped:
        prefix, fields = f"provider/{name}/", desired.providers.get(name, {})
        row = stored.get(name) or Provider(name=name, kind=name.lower())
        try:
            writer.update(row, prefix, fields, desired)
        except SettingsError as error:
            desired.warnings.append(f"{error} This provider was skipped.")
            desired.skipped.add(name)


def _sinks(writer: RowWriter, given: dict[str, Fields], desired: DesiredState) -> None:
    stored = {row.name: row for row in Sink.objects.all()}
    for name in given.keys() | stored.keys():
        writer.update(stored.get(name) or Sink(name=name), f"sink/{name}/", given.get(name, {}), desired)

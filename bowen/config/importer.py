"""Writes files and variables into the database: only what changed since the last import, so that an edit in
the admin survives a restart."""

from typing import Any

import structlog
from django.conf import settings
from django.db import transaction

from balancer.backoffice.history import acting_as
from balancer.models import (
    AuditSettings,
    CacheSettings,
    Client,
    Imported,
    PolicySettings,
    RankingSettings,
    RoutingSettings,
    SignInSettings,
    Sink,
)
from balancer.models.anonymous import TOKENS_REQUIRED, TokenRequirement, anonymous_mode
from balancer.storage.loading import load_config
from bowen.config import environment
from bowen.config.built_in import add_built_in
from bowen.config.caller_import import import_callers
from bowen.config.desired_state import DesiredState, Fields, from_file
from bowen.config.errors import SettingsError
from bowen.config.files import keys_file
from bowen.config.key_import import add_keys, import_keys
from bowen.config.mistakes import Mistakes
from bowen.config.notices import delay_shorter_retention, report_import, report_kept_guards
from bowen.config.row_writer import InvalidField, RowWriter
from bowen.config.sink_import import desired_sinks
from bowen.config.upstream_variables import add_gateways, add_relay
from bowen.config.yaml_file import Mistake, YamlFile, with_numbers
from providers.adapter import Adapter
from providers.keys import is_placeholder
from providers.models import Provider
from providers.registry import ADAPTERS

SECTION_MODELS = {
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
        add_built_in({name: entry.kind for name, entry in file.providers.items()})
        desired, writer = from_file(file), RowWriter()
        mode_before = anonymous_mode(TokenRequirement.objects.exists())
        mistakes, retention = Mistakes(file, writer), AuditSettings.load().retention_days
        mistakes.judge(file.mistakes)
        writer.ignores_new_nulls = mistakes.is_first_since_upgrade
        _default_token(writer, desired)
        add_gateways(desired, serving=serving)
        add_relay(desired, int(environment.text("BOWEN_OWN_PORT") or file.document.server.port))
        add_keys(desired, Provider.objects.values_list("name", flat=True), keys_file(nearby=serving))
        for name, model in SECTION_MODELS.items():
            writer.update(model.load(), f"{name}/", desired.sections[name], desired)
        relied_on = _search_providers_leaving(file, desired)
        _providers(writer, file, desired, mistakes)
        import_keys(desired, serving=serving)  # before the teams and clients that list a provider which a key makes
        _sinks(writer, desired_sinks(file), desired)
        import_callers(writer, file, desired)
        writer.update(SignInSettings.load(), "sso/", desired.sections["sso"], desired)  # after the teams that it names
        _refuse_keyless_takeover(file, relied_on)
        if settings.BOWEN_OIDC_ISSUER or settings.BOWEN_OAUTH:
            TokenRequirement.begin()
        if anonymous_mode(TokenRequirement.objects.exists()) != mode_before:
            log.warning(str(TOKENS_REQUIRED))
        mistakes.finish(serving=serving)
        desired.warnings += mistakes.accepted + delay_shorter_retention(retention)
        desired.warnings += [report_kept_guards(writer.kept)] if writer.kept else []
        if serving and not file.blank:
            report_import(mistakes.accepted)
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


def _providers(writer: RowWriter, file: YamlFile, desired: DesiredState, mistakes: Mistakes) -> None:
    stored = {row.name: row for row in Provider.objects.all()}
    for name in sorted((desired.providers.keys() | stored.keys()) - desired.skipped):
        prefix, fields = f"provider/{name}/", desired.providers.get(name, {})
        row = stored.get(name) or Provider(name=name, kind=name.lower())
        if (options := fields.get("options")) and options.is_set:
            kind = fields["kind"].value if "kind" in fields else row.kind
            fields["options"] = options._replace(value=_typed(options.value, ADAPTERS.get(kind)))
        try:
            writer.update(row, prefix, fields, desired)
        except InvalidField as error:
            desired.skipped.add(name)
            given = fields.get(error.field) or fields.get("name")
            if given and given.source == str(file.path):
                mistakes.judge([Mistake(("providers", name, error.field), given.value, str(error))])
                desired.bad_providers[name] = fields
            else:  # the tools whose variables these are skip a bad entry too
                desired.warnings.append(f"{error} This provider was skipped.")
    # A stored provider goes on serving while its entry is skipped, so `private: true` there must hold all the same.
    for row in Provider.objects.filter(name__in=desired.bad_providers):
        writer.tighten(row, f"provider/{row.name}/", desired.bad_providers[row.name])


def _search_providers_leaving(file: YamlFile, desired: DesiredState) -> set[str]:
    """The search providers in use whose entry has left the file."""
    entries = Imported.objects.filter(source=file.path, path__startswith="provider/", path__endswith="/name")
    leaving = {entry.path.split("/")[1] for entry in entries} - desired.providers.keys()
    return leaving & load_config().search_providers if leaving else set()


def _refuse_keyless_takeover(file: YamlFile, left: set[str]) -> None:
    """With no search provider, `BOWEN_KEYLESS=auto` sends every query to public engines. That takes a written value."""
    if not left:
        return
    config = load_config()
    if config.keyless == "auto" and config.keyless_engines and not config.search_providers:
        raise SettingsError(
            f"{file.path}: providers.{min(left)} is gone, so every query would go to a keyless engine. "
            "If that is meant, keep its entry, with `enabled: false`."
        )


def _typed(options: dict[str, Any], adapter: Adapter | None) -> dict[str, Any]:
    """Options stay text, as an index named 2024 must, unless the kind refuses them so."""
    try:
        if adapter:
            adapter.check_options(options)
    except (ValueError, TypeError):
        return with_numbers(options)
    return options


def _sinks(writer: RowWriter, given: dict[str, Fields], desired: DesiredState) -> None:
    stored = {row.name: row for row in Sink.objects.all()}
    for name in given.keys() | stored.keys():
        writer.update(stored.get(name) or Sink(name=name), f"sink/{name}/", given.get(name, {}), desired)

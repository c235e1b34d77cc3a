"""Imports the YAML file's `teams` and `clients`, with their policies and tokens."""

from django.db.models import Q

from balancer.core.callers import hash_token
from balancer.models import Client, ClientPolicy, Imported, Team
from bowen.config.desired_state import DesiredState, Fields, Given, given_fields, named_entry
from bowen.config.errors import SettingsError
from bowen.config.row_writer import RowWriter
from bowen.config.schema import ClientEntry, MemberLimits, PolicySection, TeamEntry
from bowen.config.yaml_file import YamlFile
from providers.keys import is_key, is_placeholder

MIN_TOKEN_CHARS = 16

_POLICY = {f"policy.{name}": name for name in PolicySection.model_fields}
_TEAM = {name: name for name in TeamEntry.model_fields if name not in ("member_limits", "policy")} | _POLICY
_TEAM |= {f"member_limits.{name}": f"member_{name}" for name in MemberLimits.model_fields}
_CLIENT = {name: name for name in ClientEntry.model_fields if name not in ("token_file", "policy")}


def import_callers(writer: RowWriter, file: YamlFile, desired: DesiredState) -> None:
    teams, clients = file.document.teams, file.document.clients
    for name in {*teams, *_imported("team")}:
        fields = named_entry(file, teams[name], ("teams", name), _TEAM) if name in teams else {}
        writer.update(Team.objects.filter(name=name).first() or Team(name=name), f"team/{name}/", fields, desired)
    for name in _imported("client") - clients.keys():
        if row := Client.objects.filter(name=name).first():
            writer.update(row, f"client/{name}/", {}, desired)
    for name, entry in clients.items():
        _import_client(writer, file, name, entry, desired)


def _imported(kind: str) -> set[str]:
    return {
        path.split("/")[1]
        for path in Imported.objects.filter(path__startswith=f"{kind}/").values_list("path", flat=True)
    }


def _import_client(writer: RowWriter, file: YamlFile, name: str, entry: ClientEntry, desired: DesiredState) -> None:
    place, row = ("clients", name), Client.objects.filter(name=name).first() or Client(name=name)
    # Enabled by default, so that a client whose entry was removed and put back is enabled again.
    fields: Fields = {"enabled": Given(True, str(file.path), file.where(place), "implied")}
    fields |= named_entry(file, entry, place, _CLIENT)
    if (team := fields.get("team")) and team.how == "misspelt":
        del fields["team"]
    elif team and team.is_set:
        fields["team"] = team._replace(value=Team.objects.filter(name=team.value).first())
        if not fields["team"].value:
            raise SettingsError(f"{team.where}: there is no team named {team.value[:64]!r}.")
    is_new, was_admin = row.pk is None, row.is_admin
    token_before = row.token_hash, row.token_hint
    writer.update(row, f"client/{name}/", fields, desired)
    if row.pk is None:  # an operator deleted it
        return
    policy = ClientPolicy.objects.filter(client=row).first() or ClientPolicy(client=row)
    writer.update(policy, f"client-policy/{name}/", given_fields(file, entry, place, _POLICY), desired)
    if was_admin != row.is_admin:
        _carry_admin_token(writer, row, token_before, left_out="is_admin" not in fields)
    if entry.token_file:
        where = file.where((*place, "token_file"))
        token, path = _checked(file.secret(entry.token_file, where), where), f"client-token/{name}"
        # Making a client an admin revokes its token, so the token is set again when `is_admin` changes.
        if is_new or (row.is_admin and not was_admin) or writer.changed(path, [token, entry.is_admin]):
            _set_token(row, token, where)
            writer.remember(path, [token, entry.is_admin], "token_file")


def _carry_admin_token(writer: RowWriter, client: Client, before: tuple[str, str], *, left_out: bool) -> None:
    """Lets an admin's token outlast a file that lacked `is_admin`, as a cut one does.

    Making a client an admin revokes its token, unless that very token was an admin's until the line went.
    """
    path = f"admin-token/{client.name}"
    if left_out:
        writer.remember(path, before[0], "is_admin")
        return
    if client.is_admin and not writer.changed(path, before[0]):
        client.token_hash, client.token_hint = before
        client.save()
    Imported.objects.filter(path=path).delete()


def _checked(token: str, where: str) -> str:
    if len(token) < MIN_TOKEN_CHARS or not is_key(token) or is_placeholder(token):
        raise SettingsError(f"{where}: the file must hold one token of {MIN_TOKEN_CHARS} or more ASCII characters.")
    return token


def _set_token(client: Client, token: str, where: str) -> None:
    has_it = Q(token_hash=hash_token(token)) | Q(old_token_hash=hash_token(token))
    if other := Client.objects.filter(has_it).exclude(pk=client.pk).first():
        raise SettingsError(f"{where}: client {other} has the same token. Give each its own.")
    client.issue_token(token=token)

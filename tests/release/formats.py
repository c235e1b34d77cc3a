"""Lays a release's files out as an install. Each `format_N` folder holds what one release left behind."""

import hmac
import json
import os
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography.fernet import Fernet, MultiFernet

from tests.release import dumps
from tests.release.upstreams import Upstreams

FORMATS = sorted(Path(__file__).parent.glob("format_*"), key=lambda folder: int(folder.name.partition("_")[2]))
# Those that have teams, people, policies, seals, sinks and recordings.
SINCE_2 = FORMATS[1:]

# What the fixtures hold in place of the simulators' address and the data folder's path.
ADDRESS, HOME = "upstreams.invalid", "/var/lib/bowen"

_CIPHERTEXT = re.compile(r"gAAAAA[\w=-]+")
_URL = re.compile(rf"""\w+://{ADDRESS}[^\s"',}}\\]*""")
_SEALED_ROWS = re.compile(r"INSERT INTO (public\.)?(auditlog_logentry|bowen_balancer_searchlog) ")
_DEADLINES = {
    "bowen_balancer_client": ("old_token_until", "expires_at"),
    "bowen_balancer_breaker": ("until", "standing_until"),
    "bowen_balancer_token": ("expires_at",),
    "django_session": ("expire_date",),
}


def token(client):
    return f"bw-simulated-token-of-{client}"


def bearer(client):
    return {"authorization": f"Bearer {token(client)}"}


def password(user):
    return f"the password of {user}"


def set_up(install, folder):
    """Gives the install the release's settings files, secrets, variables and plug-in, and starts its upstreams."""
    upstreams = Upstreams(install.host)
    install.home.mkdir(mode=0o700, exist_ok=True)
    for file in (folder / "home").iterdir():
        (install.home / file.name).write_bytes(file.read_bytes().replace(ADDRESS.encode(), upstreams.address.encode()))
    for name in ("BOWEN_CONFIG", "BOWEN_KEYLESS", "BOWEN_ANONYMOUS"):  # only what the release had is set
        install.env.pop(name, None)
    install.env |= json.loads((folder / "variables.json").read_text("utf-8").replace(ADDRESS, upstreams.address))
    install.env["PYTHONPATH"] = str(shutil.copytree(folder / "plugin", install.folder / "plugin"))
    # Should a provider lose its stored address, its call ends at this proxy and not at the vendor.
    proxy = f"http://{upstreams.address}"
    install.env |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1"}
    if install.database_url:
        install.env["BOWEN_SECRET_KEY"] = _take(install.home / "secret_key")
        install.env["BOWEN_ENCRYPTION_KEYS"] = _take(install.home / "encryption_keys")
    return upstreams


def restore(install, folder):
    """`set_up`, with the release's database and spool. No Bowen process has run on them when this returns."""
    upstreams = set_up(install, folder)
    script = (folder / dumps.vendor(install) / "database.sql").read_text("utf-8")
    script = readdress(script, folder, ADDRESS, upstreams.address).replace(f"{HOME}/", f"{install.home}{os.sep}")
    dumps.load(install, script)
    _bring_to_today(install)
    copy_spool(install, folder)
    return upstreams


def copy_spool(install, folder):
    """Renames each file into place, as Bowen does, since a server may be watching the folder."""
    (install.home / "spool").mkdir(exist_ok=True)
    for file in (folder / dumps.vendor(install) / "spool").iterdir():
        shutil.copy(file, install.home / "copying").replace(install.home / "spool" / file.name)


def spooled_rows(install, folder):
    files = sorted((folder / dumps.vendor(install) / "spool").iterdir())
    return [row for file in files for row in json.loads(file.read_bytes())]


def stored(install, folder, name):
    """A file that the release made beside its database."""
    return folder / dumps.vendor(install) / name


def readdress(script, folder, old, new):
    """Replaces an address, also in encrypted URLs and in the hashes of imported ones.

    Every other ciphertext stays as the release wrote it. So do the rows that seals cover, where it is only history.
    """
    cipher = _cipher(folder)
    secrets = {token: cipher.decrypt(token).decode() for token in _CIPHERTEXT.findall(script)}
    for token, secret in secrets.items():
        if old in secret:
            script = script.replace(token, cipher.encrypt(secret.replace(old, new).encode()).decode())
    pepper = secrets[_CIPHERTEXT.search(script.partition("bowen_providers_vault VALUES")[2])[0]].encode()
    for file in (folder / "home" / "config.yaml", folder / "variables.json"):
        for url in _URL.findall(file.read_text("utf-8")):
            script = script.replace(*(_import_hash(url.replace(ADDRESS, each), pepper) for each in (old, new)))
    statements = re.split(r"(?m)^(?=INSERT INTO )", script)
    return "".join(each if _SEALED_ROWS.match(each) else each.replace(old, new) for each in statements)


def remember_as_imported(install, folder, path, value):
    """Leaves the row that the release would have, had its settings file given this value."""
    ((sealed,),) = install.sql("SELECT pepper_sealed FROM bowen_providers_vault")
    row = path, str(install.home / "config.yaml"), _import_hash(value, _cipher(folder).decrypt(sealed))
    install.sql(f"INSERT INTO bowen_balancer_imported (path, source, value) VALUES {row!r}")


def _cipher(folder):
    return MultiFernet(map(Fernet, (folder / "home" / "encryption_keys").read_text().strip().split(",")))


def _import_hash(value, pepper):
    """How a release remembers a value that a file or variable gave."""
    return hmac.digest(pepper, json.dumps(value).encode(), "sha256").hex()


def _bring_to_today(install):
    """Keeps the tests true on any date: what had not run out still has not, and usage is also that of today."""
    now, tables = datetime.now(UTC), dumps.columns(install)
    if "bowen_balancer_person" in tables:
        install.sql(f"UPDATE bowen_balancer_person SET signed_in_at = '{now:%Y-%m-%d %H:%M:%S}' WHERE issuer != ''")
    for table in _DEADLINES.keys() & tables.keys():
        for name in _DEADLINES[table]:
            install.sql(
                f"UPDATE {table} SET \"{name}\" = '{now + timedelta(days=7):%Y-%m-%d %H:%M:%S}' "
                f'WHERE "{name}" > (SELECT max(created_at) FROM bowen_balancer_searchlog)'
            )
    # Tomorrow, for a run that crosses midnight; last month, for a provider whose credits return in mid-month.
    days = (now.replace(day=1) - timedelta(days=1), now, now + timedelta(days=1))
    for period in {day.strftime(form) for day in days for form in ("%Y-%m", "%Y-%m-%d")}:
        install.sql(
            "INSERT INTO bowen_balancer_usage (scope, period, used, drawn, updated_at) "
            f"SELECT scope, '{period}', used, drawn, updated_at FROM bowen_balancer_usage "
            f"WHERE length(period) = {len(period)} ON CONFLICT DO NOTHING"
        )


def _take(file):
    """A node on PostgreSQL has its secrets in variables, and not in the data folder."""
    secret = file.read_text().strip()
    file.unlink()
    return secret
